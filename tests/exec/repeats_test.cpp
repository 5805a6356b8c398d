// Skipping periods must leave a path exactly where running them would.
#include <random>

#include "exec/launched.hpp"
#include "timing/lowering/script.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kNoLimit = std::uint64_t{1} << 58;

std::vector<Step> take(Path& path, std::size_t count) {
  std::vector<Step> steps(count);
  for (Step& step : steps) path.next(step);
  return steps;
}

/// Runs a path to its end, and skips all that it can each time it has made `length` steps. Checks every step and
/// period against the plain run, and returns the share of the steps that it skipped.
double share_skipped(const Job& job, std::size_t length) {
  const auto plain = job.path(0, 0, 0);
  const auto hasty = job.path(0, 0, 0);
  double steps = 0;
  double skipped = 0;
  Step expected;
  const auto comes_next = [&](const Step& step) {
    plain->next(expected);
    ++steps;
    return step == expected;
  };
  for (std::vector<Step> period;;) {
    hasty->next(period.emplace_back());
    if (!comes_next(period.back())) FAIL("differs at step " << steps);
    if (expected.details.flow == Flow::exit) return skipped / steps;
    if (period.size() < length) continue;
    const std::uint64_t vouched = hasty->repeats(period, kNoLimit);
    const std::uint64_t times = vouched - vouched / 3;  // as when another warp's loop ends sooner
    hasty->skip(period, times);
    for (std::uint64_t turn = 0; turn < times; ++turn) {
      if (!std::all_of(period.begin(), period.end(), comes_next)) FAIL("vouched for step " << steps);
    }
    skipped += static_cast<double>(times * length);
    period.clear();
  }
}

const std::string kLongCounter = R"(
       CS2R R2, SRZ
  top: IADD3 R2, P1, R2, 0x3, RZ
       IMAD.X R3, RZ, RZ, R3, P1
       ISETP.GE.U32.AND P0, PT, R2, c[0x0][0x210], PT
       ISETP.GE.AND.EX P0, PT, R3, c[0x0][0x214], PT, P0
       @!P0 BRA top
       NANOSLEEP R2
       NANOSLEEP R3
       EXIT)";

TEST_CASE("A script vouches for the turns that are left of a repeat, but not for its last") {
  const Program program = program_of("FADD R0, R0, R1\nFMUL R0, R0, R1\nNOP");
  const Job job = prepare_script(program, {.iterations = 3, .repeats = {{0, 2, 1000}}}, h100()).job;
  const auto path = job.path(0, 0, 0);
  const auto period = take(*path, 2);
  CHECK(path->repeats(period, 7) == 7);
  CHECK(path->repeats(period, kNoLimit) == 498);
  CHECK(share_skipped(job, GENERATE(1, 2, 7)) > 0.8);
  CHECK(share_skipped(job, 1001) > 0.3);
}

TEST_CASE("A launch vouches for exactly the turns that are left, without moving") {
  const Launched loop(kLongCounter, one_warp({long_word(30)}));
  const auto path = loop.job().path(0, 0, 0);
  take(*path, 1);
  const auto period = take(*path, 1);
  CHECK(path->repeats(period, 4) == 4);
  CHECK(path->repeats(period, kNoLimit) == 7);
  path->skip(period, 7);
  CHECK(take(*path, 2).back().details.count == 30);
}

TEST_CASE("A counted loop of a hundred billion turns is passed in leaps, through every carry") {
  constexpr std::uint64_t kTurns = 100'000'000'000;
  const Launched loop(kLongCounter, one_warp({long_word(3 * kTurns)}));
  const auto path = loop.job().path(0, 0, 0);
  take(*path, 1);
  const auto period = take(*path, 1);
  REQUIRE(path->repeats(period, kNoLimit) == kTurns - 3);
  path->skip(period, kTurns - 3);
  const auto end = take(*path, 3);
  CHECK((std::uint64_t{end[2].details.count} << 32 | end[1].details.count) == 3 * kTurns);
}

TEST_CASE("So is a loop on loaded data, for as many turns as --trips says") {
  constexpr std::uint64_t kTurns = 5'000'000'000;
  const Launched loop("LDS R0, [RZ]\nISETP.NE.AND P0, PT, R0, RZ, PT\ntop: NOP\n@P0 BRA top\nEXIT",
                      one_warp({}, {.trips = {{0x30, kTurns}}}));
  const auto path = loop.job().path(0, 0, 0);
  take(*path, 2);
  CHECK(path->repeats(take(*path, 1), kNoLimit) == kTurns - 3);
}

TEST_CASE("A counter that steps over its end repeats for ever") {
  const Launched loop("top: IADD3 R0, R0, 0x2, RZ\nISETP.NE.AND P0, PT, R0, 0x7, PT\n@P0 BRA top\nEXIT");
  const auto path = loop.job().path(0, 0, 0);
  CHECK(path->repeats(take(*path, 1), kNoLimit) == kNoLimit);
}

TEST_CASE("A loop whose addresses move on repeats only while it stays in one sector") {
  const Launched loop(R"(
         LDC.64 R2, c[0x0][0x210]
    top: LDG.E.U8 R4, [R2.64]
         IADD3 R2, R2, 0x1, RZ
         IADD3 R5, R5, 0x1, RZ
         ISETP.LT.AND P0, PT, R5, 0x1000, PT
         @P0 BRA top
         EXIT)",
                      one_warp({buffer()}));
  const auto path = loop.job().path(0, 0, 0);
  take(*path, 1);
  CHECK(path->repeats(take(*path, 2), kNoLimit) == 31);
}

std::string random_loop(std::mt19937& random) {
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto near_wrap = [&] { return static_cast<std::uint32_t>((random() % 2 << 31) + random() % 6000 - 3000); };
  return fmt::format(
      R"(
           S2R R0, SR_TID.X
           IMAD R1, R0, {}, {:#x}
           MOV R2, {:#x}
      top: IADD3 R1, P2, R1, {}, {}
           IADD3.X R3, R3, RZ, RZ, P2, !PT
           {}
           ISETP.{}.AND P1, PT, {}, {}, PT
           @P1 NANOSLEEP {}
           IADD3 R5, R5, 0x1, RZ
           ISETP.LT.AND P0, PT, R5, 0x1000, PT
           @P0 BRA top
           NANOSLEEP R1
           NANOSLEEP R2
           EXIT)",
      one_of({"0x0", "0x0", "0x21"}), near_wrap(), near_wrap(), one_of({"0x1", "0x3", "-0x1", "-0x2"}),
      one_of({"RZ", "RZ", "R3"}),
      one_of({"IADD3 R2, R2, -0x1, RZ", "IMAD R2, R5, 0x3, R1", "IMAD R2, R5, R5, RZ", "LEA R2, R5, 0x7ffff000, 0x1",
              "SHF.R.U32.HI R2, RZ, 0x9, R5", "IADD3 R2, R2, R5, RZ",
              "IADD3 RZ, P3, R5, -0x800, RZ\nSEL R2, RZ, -0x1, P3"}),
      one_of({"LT", "GE.U32", "EQ", "NE"}), one_of({"R1", "R2"}), one_of({"R2", "0x1", "0x80000100", "-0x100"}),
      one_of({"R3", "0x1"}));
}

TEST_CASE("Skipping changes nothing in random loops whose counters wrap, carry and pass each other") {
  constexpr int kLoops = 200;
  double mean_share = 0;
  for (int seed = 0; seed < kLoops; ++seed) {
    std::mt19937 random(seed);
    const std::string sass = random_loop(random);
    INFO(sass);
    mean_share += share_skipped(Launched(sass).job(), 2 + seed % 2 * 2) / kLoops;
  }
  CHECK(mean_share > 0.5);
}

}  // namespace
}  // namespace smsp
