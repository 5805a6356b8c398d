#include "study/wording/guesses.hpp"

#include <set>

#include "catch.hpp"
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
  CHECK(
      sentences_of(made) ==
      std::vector<std::string>{"A branch that depends on loaded data is never taken: BRA at 0x10, 0x40, EXIT at 0x90; "
                               "--taken 0x10=SHARE changes that.",
                               "A texture or surface access is coalesced and hits in L1: TEX at 0x20."});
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
