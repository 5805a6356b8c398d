// What-ifs whose runs do not finish.
#include <algorithm>
#include <string>

#include "catch.hpp"
#include "report/json.hpp"
#include "smsp/simulate.hpp"
#include "study/requests.hpp"

namespace smsp {
namespace {

/// The first warp sets up an mbarrier late. Only the block's barrier keeps the second from arriving before that.
Request late_mbarrier() {
  Request request = request_for_text(R"(
            S2R R0, SR_TID.X
            ISETP.GE.AND P0, PT, R0, 0x20, PT
            UMOV UR6, 0x1ffffe
            UMOV UR7, 0x7ffff800
            @P0 BRA meet
            NANOSLEEP 0x400
            SYNCS.EXCH.64 URZ, [URZ], UR6
      meet: BAR.SYNC 0x0
            @!P0 BRA spin
            LOP3.LUT P2, RZ, R0, 0x1f, RZ, 0xc0, !PT
            @!P2 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
      spin: SYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ], RZ
            @!P1 BRA spin
            EXIT)");
  request.kernels.front().file = "test.sass";
  request.kernels.front().block = {64};
  request.explain = true;
  return request;
}

TEST_CASE("A what-if that deadlocks says so, and is not ranked as changing nothing") {
  const Result result = simulate(late_mbarrier());
  REQUIRE(result.unfinished_what_ifs.size() == 1);
  CHECK(result.unfinished_what_ifs.front().name == "barriers");
  CHECK(std::ranges::count(result.limits, "barriers", &Limit::resource) == 0);
  CHECK(std::ranges::count(result.limits, "issue", &Limit::resource) == 1);
  CHECK_THAT(result.verdict, Catch::Matchers::EndsWith("The gain from barriers is not known, as that what-if did not "
                                                       "finish: the warps wait for each other, and none can go on."));
  CHECK(to_json(result).find("\"unfinished_what_ifs\"") != std::string::npos);
}

TEST_CASE("A finding whose fix passes the limit on instructions says so") {
  // A pace takes four waves, and so twice the instructions with twice as many resident blocks.
  Request request = request_for_text(R"(
            MOV R1, RZ
      next: MUFU.RCP R2, R2
            IADD3 R1, R1, 0x1, RZ
            ISETP.LT.AND P0, PT, R1, 0x61a8, PT
            @P0 BRA next
            EXIT)");
  request.kernels.front().file = "test.sass";
  request.kernels.front().block = {32};
  request.kernels.front().grid = {132 * 40};
  request.kernels.front().shared_bytes = 100'000;
  request.fast_forward = false;
  const Result whole = simulate(request);
  REQUIRE(std::ranges::count(whole.findings, "low_occupancy", &Finding::kind) == 1);
  CHECK(whole.unfinished_what_ifs.empty());

  request.max_instructions = 1'200'000;
  const Result cut = simulate(request);
  CHECK(std::ranges::count(cut.findings, "low_occupancy", &Finding::kind) == 0);
  REQUIRE(cut.unfinished_what_ifs.size() == 1);
  CHECK(cut.unfinished_what_ifs.front().name == "low_occupancy");
  CHECK_THAT(cut.unfinished_what_ifs.front().cause, Catch::Matchers::StartsWith("stopped after"));
}

}  // namespace
}  // namespace smsp
