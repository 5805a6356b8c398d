#include "study/wording/guesses.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "catch.hpp"
#include "report/json.hpp"
#include "report/simulation.hpp"
#include "report/text.hpp"
#include "smsp/simulate.hpp"

namespace smsp {
namespace {

using exec::Assumed;

TEST_CASE("A guess has its kind, its address, and a sentence that says how to correct it") {
  CHECK(guess_of({Assumed::trips, 5, 0x50, "BRA"}) ==
        Guess{"loop_trips", 0x50,
              "A loop whose exit depends on loaded data runs 8 times: BRA at 0x50; --trips 0x50=N changes that."});
}

TEST_CASE("Every assumption has a kind of its own") {
  constexpr std::size_t kCount = static_cast<std::size_t>(Assumed::unused_flag) + 1;
  std::set<std::string> kinds;
  for (std::size_t what = 0; what < kCount; ++what) kinds.insert(guess_of({static_cast<Assumed>(what)}).kind);
  CHECK(kinds.size() == kCount);
}

TEST_CASE("Guesses of one kind share a sentence") {
  const std::vector<exec::Assumption> made = {{Assumed::not_taken, 1, 0x10, "BRA"},
                                              {Assumed::not_taken, 4, 0x40, "BRA"},
                                              {Assumed::not_taken, 9, 0x90, "EXIT"},
                                              {Assumed::texture, 2, 0x20, "TEX"}};
  CHECK(sentences_of(made) ==
        std::vector<std::string>{
            "A branch that depends on loaded data is never taken: BRA at 0x10, 0x40, EXIT at 0x90; "
            "--taken 0x10=SHARE changes that.",
            "A texture or surface is not described, so its coordinates count texels of the size that is "
            "read: TEX at 0x20."});
}

/// Its third parameter points to the end of a loop that starts at `first`.
Request loop_to_loaded_end(const std::string& first) {
  const std::string sass = "MOV R4, " + first + R"(
          LDC.64 R2, c[0x0][0x220]
          LDC R5, c[0x0][0x218]
          IMAD.WIDE R2, R5, 0x4, R2
          LDG.E R0, [R2.64]
          ISETP.LE.AND P0, PT, R0, R4, PT
          @P0 EXIT
    next: IADD3 R4, R4, 0x1, RZ
          ISETP.GT.AND P0, PT, R0, R4, PT
          @P0 BRA next
          EXIT)";
  return {.kernels = {{.file = "k", .text = sass, .block = {32}, .arguments = {"ptr", "i32=0", "ptr"}}}};
}

TEST_CASE("An unknown trip count leaves the time with no upper end, and the first lines name its parameter") {
  // From 100, the guess is that the loop never starts.
  const Result result = simulate(loop_to_loaded_end(GENERATE("0x0", "0x64")));
  const auto guess = std::ranges::find_if(result.guesses, &Guess::unbounded);
  REQUIRE(guess != result.guesses.end());
  CHECK(guess->parameter_index == 2U);
  CHECK(result.verdict.find("the data behind parameter 3 decides") != std::string::npos);
  CHECK(to_json(result).find("    null\n  ]") != std::string::npos);
  CHECK(to_text(report_of(result, false)).find("with no upper end") != std::string::npos);
}

TEST_CASE("A trip count that is given leaves the time bounded") {
  Request request = loop_to_loaded_end("0x0");
  request.kernels.front().trips = {"0x90=5"};
  CHECK(std::isfinite(simulate(request).microseconds_range.value().highest));
}

TEST_CASE("A warp cannot miss a phase while the others of its warpgroup wait for it at a wgmma") {
  // The first warp is late, the fourth hands the stage back for all, and the fifth fills it twice.
  const std::string sass = R"(
          S2R R0, SR_TID.X
          UMOV UR4, 0x1ffffe
          UMOV UR5, 0x7ffff800
          ISETP.EQ.AND P2, PT, R0, 0x80, PT
          @P2 SYNCS.EXCH.64 URZ, [URZ], UR4
          @P2 SYNCS.EXCH.64 URZ, [URZ+0x8], UR4
          BAR.SYNC 0x0
          ISETP.GE.AND P0, PT, R0, 0x80, PT
          @P0 BRA fill
          SHF.R.U32.HI R1, RZ, 0x5, R0
    late: IADD3 R1, R1, 0x1, RZ
          ISETP.GT.AND P0, PT, R1, 0x800, PT
          ISETP.GE.OR P0, PT, R0, 0x20, P0
          @!P0 BRA late
          MOV R2, RZ
          ISETP.EQ.AND P2, PT, R0, 0x60, PT
    full: SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ], R2
          @!P0 BRA full
          WARPGROUP.ARRIVE
          HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0
          WARPGROUP.DEPBAR.LE gsb0, 0x0
          @P2 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ+0x8], RZ
          ISETP.EQ.AND P0, PT, R2, RZ, PT
          MOV R2, 0x80000000
          @P0 BRA full
          EXIT
    fill: @P2 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
    free: SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ+0x8], RZ
          @!P0 BRA free
          @P2 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
          EXIT)";
  const Result result =
      simulate(Request{.kernels = {{.file = "k", .text = sass, .grid = {1}, .block = {160}}}, .findings = false});
  CHECK(result.gpu.value().tensor_instructions == 2 * 4);
}

TEST_CASE("A deadlock names the guess that may have led to it, or says that none did") {
  const auto launch_after = [](const std::string& condition) {
    const std::string sass = condition + R"(
            UMOV UR4, 0x1ffffe
            UMOV UR5, 0x7ffff800
            SYNCS.EXCH.64 URZ, [URZ], UR4
            @P1 BRA spin
            SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
      spin: SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ], RZ
            @!P0 BRA spin
            EXIT)";
    return simulate(Request{.kernels = {{.file = "k", .text = sass, .grid = {1}, .block = {1}, .arguments = {"ptr"}}}});
  };
  const std::string compare = "\nISETP.NE.AND P1, PT, R0, 0x7, PT";
  CHECK_THROWS_WITH(
      launch_after("LDC.64 R2, c[0x0][0x210]\nLDG.E R0, [R2.64]" + compare),
      "the warps wait for each other, and none can go on; that may follow from a guess:\n"
      "  A branch that depends on loaded data is always taken: BRA at 0x60; --taken 0x60=SHARE changes that.\n"
      "  block 0, warp 0:\n    waiting at 0x80 (line 9): SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ], RZ");
  CHECK_THROWS_WITH(
      launch_after("MOV R0, RZ" + compare),
      "the warps wait for each other, and none can go on; no guess led there, so the kernel would hang on a GPU too\n"
      "  block 0, warp 0:\n    waiting at 0x70 (line 8): SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ], RZ");
}

}  // namespace
}  // namespace smsp
