// How the results of loads reach the registers, as in the probes write_back and write_back_queue.
#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

const std::string kLoad = "[B------:R-:W0:-:S02] LDS R8, [R28];";
const std::string kUse = "[B0-----:R-:W-:-:S01] NOP";

std::string writing(int count, const std::string& result) { return times(count, "S1 FMUL " + result + ", RZ, RZ"); }

Cycle until_use(const std::string& code, const std::vector<Setting>& settings = {}) {
  const Cycles cycles = issues(code + kUse, settings);
  return cycles.back() - cycles.front();
}

TEST_CASE("A load's result gives way to math that writes its bank, and to no other") {
  CHECK(until_use(kLoad + writing(13, "R0")) == 23);
  CHECK(until_use(kLoad + writing(14, "R0")) == 24);
  CHECK(until_use(kLoad + writing(20, "R0")) == 30);
  CHECK(until_use(kLoad + writing(20, "R1")) == 23);
  CHECK(until_use(kLoad + writing(20, "R0"), {{"registers.load_wait", "0"}}) == 23);
}

TEST_CASE("After 19 cycles of waiting, loads take the result path from math for 3") {
  CHECK(until_use(kLoad + writing(31, "R0")) == 41);
  CHECK(until_use(kLoad + writing(32, "R0")) == 42);
  CHECK(until_use(kLoad + writing(33, "R0")) == 42);
  CHECK(delay(kLoad + writing(32, "R0")) == 0);
  CHECK(delay(kLoad + writing(60, "R0")) == 3);
  CHECK(delay(kLoad + writing(60, "R1")) == 0);
}

TEST_CASE("Results that have waited share one bus to the sub-partitions") {
  const auto cycles = [](int sub_partitions) {
    const std::string code = times(2, kLoad) + writing(24, "R0") + kUse;
    return Bench(fmt::format(".subpartitions {};", sub_partitions) + code, {{"launch.warp_interval", "0"}})
        .counts.cycles;
  };
  CHECK(cycles(2) == cycles(1) + 2);
  CHECK(cycles(4) == cycles(1) + 6);
}

}  // namespace
}  // namespace smsp::bench
