#include "timing/sm/mirror.hpp"

#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

/// Also checks that a run which may use them counts what a run of all sub-partitions does.
int checked_images(const std::string& code, const std::vector<Setting>& settings = {}) {
  std::vector<Job> jobs;
  const Bench whole(code, settings, [&](const Job& job) { jobs.push_back(job); });
  CHECK(run(whole.arch, jobs) == whole.counts);
  return mirror_images(whole.arch, jobs);
}

TEST_CASE("One sub-partition runs for all that have the same warps") {
  const std::string loop = ".warps 3; .iterations 9; S1 FFMA R0, R2, R4, R6; Y2 MUFU.RCP R1, R0; S5 @P0 BRA;";
  CHECK(checked_images(loop) == 4);
  CHECK(checked_images(".subpartitions 2;" + loop) == 2);
  CHECK(checked_images(".kernel a;" + loop + ".kernel b; S2 DADD R0, R2, R4") == 4);
  CHECK(checked_images(".kernel a;" + loop + ".kernel b; .subpartitions 2; S2 DADD R0, R2, R4") == 1);
}

TEST_CASE("Sub-partitions that share a unit all run") {
  CHECK(checked_images(".iterations 9; S1 LDS R0, [R1]") == 1);
  CHECK(checked_images(".iterations 9; S1 BAR.SYNC 0x0") == 1);
  CHECK(checked_images(".iterations 9; S1 NANOSLEEP 0x1") == 1);
  CHECK(checked_images(".iterations 9; S1 DADD R0, R2, R4", {{"pipes.fp64.shared_by", "2"}}) == 1);
}

TEST_CASE("Sub-partitions that fetch from the caches behind L0 all run") {
  CHECK(checked_images(".iterations 2;" + times(45 * 8, "S1 NOP")) == 4);
  CHECK(checked_images(".iterations 2;" + times(45 * 8 + 1, "S1 NOP")) == 1);
}

}  // namespace
}  // namespace smsp::bench
