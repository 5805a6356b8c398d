#include "exec/launched.hpp"

namespace smsp {
namespace {

/// Three instructions, which leave loaded data in R0.
const std::string kLoaded = "S2R R1, SR_TID.X\nSHF.L.U32 R1, R1, 0x2, RZ\nLDS R0, [R1]\n";
const std::string kDataLoop = kLoaded + "ISETP.NE.AND P0, PT, R0, R1, PT\ntop: NOP\n@P0 BRA top\nEXIT";

/// The branch at 0x60 on loaded data, in a loop of 100 turns.
std::string counted_loop_round(const std::string& branch) {
  return kLoaded + "ISETP.EQ.AND P0, PT, R0, RZ, PT\nMOV R2, RZ\ntop: IADD3 R2, R2, 0x1, RZ\n" + branch + R"(
          BAR.SYNC 0x0
    skip: ISETP.LT.AND P1, PT, R2, 0x64, PT
          @P1 BRA top
    out:  EXIT)";
}

TEST_CASE("A loop that ends on loaded data runs 8 times, or as --trips says") {
  const Launched guessed(kDataLoop);
  CHECK(guessed.at("BRA").size() == 8);
  CHECK(guessed.assumptions() == Made{{Assumed::trips, 0x50}});
  const Launched told(kDataLoop, one_warp({}, {.trips = {{0x50, 3}}}));
  CHECK(told.at("BRA").size() == 3);
  CHECK(told.assumptions().empty());
}

TEST_CASE("An inner loop on loaded data starts its count anew each time") {
  const Launched nest(counted_loop_round("inner: @P0 BRA inner"));
  CHECK(nest.at("BRA").size() == 100 * (8 + 1));
}

TEST_CASE("A loop with two entries does not take in the code before it, so a branch there is no loop exit") {
  const Launched launched(kLoaded + R"(
            ISETP.EQ.AND P0, PT, R0, RZ, PT
            @P0 BRA out
            ISETP.EQ.AND P1, PT, R1, 0x1000, PT
            @P1 BRA middle
    top:    BAR.SYNC 0x0
    middle: @P0 BRA top
    out:    EXIT)");
  CHECK(launched.at("BAR").size() == 8);
  CHECK(launched.assumptions().at(0) == Made::value_type{Assumed::not_taken, 0x40});
}

TEST_CASE("A counted loop is not left early on loaded data, unless --trips says when") {
  const Launched guessed(counted_loop_round("@P0 BRA out"));
  CHECK(guessed.at("BAR").size() == 100);
  CHECK(guessed.assumptions() == Made{{Assumed::no_early_exit, 0x60}});
  CHECK(Launched(counted_loop_round("@P0 BRA out"), one_warp({}, {.trips = {{0x60, 30}}})).at("BAR").size() == 29);
}

TEST_CASE("A search of a large table ends after 1,024 entries") {
  std::string search = counted_loop_round("@P0 BRA out");
  const Launched guessed(search.replace(search.find("0x64"), 4, "0x7000000"));
  CHECK(guessed.at("BAR").size() == 1023);
  CHECK(guessed.assumptions() == Made{{Assumed::search_ends, 0x60}});
}

TEST_CASE("A known exit that comes no nearer does not make a loop counted") {
  std::string endless = counted_loop_round("@P0 BRA out");
  const Launched guessed(endless.replace(endless.find("R2, 0x64"), 2, "RZ"));
  CHECK(guessed.at("BAR").size() == 7);
  CHECK(guessed.assumptions() == Made{{Assumed::trips, 0x60}});
}

TEST_CASE("A guess that keeps a loop from its known end goes the other way") {
  const Launched guessed(kLoaded + R"(
          ISETP.NE.AND P0, PT, R0, RZ, PT
          MOV R2, RZ
    top:  @P0 BRA skip
          IADD3 R2, R2, 0x1, RZ
    skip: BAR.SYNC 0x0
          ISETP.LT.AND P1, PT, R2, 0x64, PT
          @P1 BRA top
          EXIT)");
  CHECK(guessed.at("BAR").size() == 9 + 100);
  CHECK(guessed.assumptions() == Made{{Assumed::frees_loop, 0x50}});
}

TEST_CASE("A loop that polls succeeds at once") {
  const std::string poll = GENERATE("LDG.E.STRONG.GPU R0, [R2.64]", "CS2R.32 R0, SR_CLOCKLO");
  const Launched launched("top: " + poll + "\nISETP.NE.AND P0, PT, R0, RZ, PT\n@P0 BRA top\nEXIT");
  CHECK(launched.at("BRA").size() == 1);
  CHECK(launched.assumptions() == Made{{Assumed::polled_once, 0x20}});
}

TEST_CASE("A look-back over other blocks ends after 8 of them, or after one window if it has no count") {
  const auto look_back = [](const std::string& end) {
    return Launched(R"(
            MOV R4, RZ
      back: IADD3 R4, R4, 0x1, RZ
      poll: LDG.E.STRONG.GPU R0, [R2.64]
            ISETP.EQ.AND P0, PT, R0, RZ, PT
            @P0 BRA poll
            ISETP.GE.AND P1, PT, R0, RZ, PT
    )" + end)
        .at("LDG")
        .size();
  };
  CHECK(look_back("@!P1 BRA out\nISETP.LT.AND P2, PT, R4, 0x64, PT\n@P2 BRA back\nout: EXIT") == 8);
  CHECK(look_back("@P1 BRA back\nEXIT") == 1);
}

TEST_CASE("Loaded data is taken to be an ordinary number") {
  const auto taken = [](const std::string& comparison) {
    const Launched launched(kLoaded + comparison + "\n@P0 BRA on\nNOP\non: EXIT");
    const bool jumps = launched.at("BRA").at(0).details.flow == Flow::jump;
    CHECK(launched.assumptions() == Made{{jumps ? Assumed::taken : Assumed::not_taken, 0x40}});
    return jumps;
  };
  CHECK(taken("ISETP.NE.AND P0, PT, R0, RZ, PT"));
  CHECK_FALSE(taken("ISETP.LT.AND P0, PT, R0, RZ, PT"));
  CHECK(taken("FSETP.LT.AND P0, PT, |R0|, 105615, PT"));
  CHECK_FALSE(taken("FSETP.NAN.AND P0, PT, R0, R0, PT"));
  CHECK(taken("HSETP2.GT.AND P0, PT, R0.H1_H1, 0.001, 0.001, PT"));
  CHECK_FALSE(taken("FCHK P0, R0, R0"));
  // A value that the thread has worked out may well be the loaded one.
  CHECK_FALSE(taken("ISETP.NE.AND P0, PT, R0, R1, PT"));
  CHECK(taken("ISETP.NE.AND P0, PT, R0, 0x7, PT"));
}

TEST_CASE("The answer of __syncthreads_or is guessed to be no") {
  const auto skips = [](const std::string& guard) {
    const Launched run(kLoaded + "BAR.RED.OR 0x0, P1\nB2R.RESULT RZ, P0\n" + guard +
                       " BRA end\nBAR.SYNC 0x0\nend: EXIT");
    const bool skipped = run.at("BAR").size() == 1;
    CHECK(run.assumptions().at(0).first == (skipped ? Assumed::taken : Assumed::not_taken));
    return skipped;
  };
  CHECK(skips("@!P0"));
  CHECK_FALSE(skips("@P0"));
}

TEST_CASE("A known predicate can settle a condition that also reads loaded data") {
  const Launched launched(kLoaded + "ISETP.NE.AND P0, PT, R0, RZ, !PT\n@P0 BRA on\nNANOSLEEP 0x1\non: EXIT");
  CHECK(launched.sleeps() == "1@ffffffff");
  CHECK(launched.assumptions().empty());
}

TEST_CASE("A 16-bit variable is known although its register held loaded data before") {
  const Launched launched(kLoaded + "MOV R2, 0x5\nPRMT R0, R2, 0x7610, R0\nPRMT R0, R0, 0x7710, RZ\nNANOSLEEP R0");
  CHECK(launched.sleeps() == "5@ffffffff");
  CHECK(launched.assumptions().empty());
}

TEST_CASE("A guess keeps away from a trap") {
  CHECK(Launched(kLoaded + "ISETP.EQ.AND P0, PT, R0, RZ, PT\n@P0 BRA on\nBPT.TRAP 0x1\non: NANOSLEEP 0x1\nEXIT")
            .sleeps() == "1@ffffffff");
}

TEST_CASE("--taken gives a branch its share of the executions") {
  const auto [share, passes] = GENERATE(table<double, std::size_t>({{0, 100}, {0.25, 75}, {1, 0}}));
  const Launched launched(counted_loop_round("@P0 BRA skip"), one_warp({}, {.share_taken = {{0x60, share}}}));
  CHECK(launched.at("BAR").size() == passes);
  CHECK(launched.assumptions().empty());
}

TEST_CASE("An address from loaded data is random within its buffer, or as --access says") {
  std::string gather = kLoaded + "MOV R3, 0x4\nIMAD.WIDE.U32 R2, R0, R3, c[0x0][0x210]\nLDG.E R0, [R2.64]\nEXIT";
  // An offset from shared memory is one number for the whole warp, and an index from global memory is not.
  CHECK(Launched(gather, one_warp({buffer(1 << 30)})).at("LDG").back().details.line_count == 1);
  const std::string lookups = kLoaded + "LDG.E R0, [R1]\nLOP3.LUT R0, R0, 0x3fc, RZ, 0xc0, !PT\nLDS R0, [R0]\n";
  CHECK(Launched(lookups + "LOP3.LUT R0, R0, 0x3fc, RZ, 0xc0, !PT\nLDS R0, [R0]\nEXIT")
            .at("LDS")
            .back()
            .details.wavefronts > 1);
  gather.replace(gather.find("LDS"), 3, "LDG");
  const auto lines = [&](std::uint64_t bytes, const DataBehaviour& data = {}) {
    const Launched launched(gather, one_warp({buffer(bytes)}, data));
    const int count = launched.at("LDG").back().details.line_count;
    CHECK(launched.assumptions() == (data.access.empty() ? Made{{Assumed::random_data, 0x50}} : Made()));
    return count;
  };
  CHECK(lines(1 << 30) == 32);
  CHECK(lines(384) == 3);
  CHECK(lines(1 << 30, {.access = {{0x50, AccessPattern::coalesced}}}) == 1);
  CHECK(lines(1 << 30, {.access = {{0x50, AccessPattern::broadcast}}}) == 1);
  CHECK(lines(1 << 30, {.access = {{0x50, AccessPattern::random}}}) == 32);
}

TEST_CASE("A pointer that was loaded keeps the shape of what is added to it") {
  const Launched launched(R"(
    S2R R0, SR_TID.X
    LDS.64 R2, [RZ]
    IMAD.WIDE.U32 R2, R0, 0x4, R2
    LDG.E R0, [R2.64]
    EXIT)");
  CHECK(launched.at("LDG").at(0).details.line_count <= 2);
}

TEST_CASE("A flag must name an instruction of its kind, and is reported when it has no effect") {
  CHECK(refusal_of(kDataLoop, one_warp({}, {.trips = {{0x40, 3}}})) ==
        "--trips: there is no branch that ends a loop at 0x40; the nearest is at 0x50");
  CHECK(refusal_of("EXIT", one_warp({}, {.share_taken = {{0x0, 1}}})) ==
        "--taken: there is no conditional branch at 0x0; the kernel has none");
  CHECK(refusal_of(kDataLoop, one_warp({}, {.trips = {{0x50, 3}}, .share_taken = {{0x50, 1}}})) ==
        "--trips and --taken both name 0x50");
  const Launched idle(kLoaded + "EXIT", one_warp({}, {.access = {{0x20, AccessPattern::broadcast}}}));
  CHECK(idle.steps().size() == 2);
  CHECK(idle.assumptions() == Made{{Assumed::unused_flag, 0x20}});
}

TEST_CASE("An instruction with no semantics is reported only if a path needs its result") {
  const auto assumed = [](const std::string& use) { return Launched("FSWZADD R0, R1, R2, 0x0\n" + use).assumptions(); };
  CHECK(assumed("FADD R0, R0, R0").empty());
  CHECK(assumed("NANOSLEEP R0") == Made{{Assumed::no_semantics, 0x0}});
}

TEST_CASE("A missing argument is an error if a branch needs it, and names the parameter") {
  Program program = program_of("ISETP.LT.AND P0, PT, RZ, c[0x0][0x218], PT\n@P0 EXIT\nNOP\nEXIT");
  CHECK(refusal_of(program, one_warp({buffer()})) ==
        "f:1:1: a branch depends on parameter 2 (c[0x0][0x218]), which has no value; give --arg for every parameter "
        "up to it");
  CHECK(refusal_of(program, one_warp())
            .starts_with("f:1:1: a branch depends on the parameter at byte 8 (c[0x0][0x218]),"));
  program.parameters = {{0, 8}, {8, 4}, {12, 4}};
  CHECK(refusal_of(program, one_warp()).starts_with("f:1:1: a branch depends on parameter 2 of 3 (4 bytes, "));
  CHECK(refusal_of(program, one_warp({buffer(), word(1)})) == "accepted, in 1 steps");
}

TEST_CASE("A missing argument that only an address needs is an assumption") {
  CHECK(Launched("LDC.64 R2, c[0x0][0x210]\nLDG.E R0, [R2.64]\nEXIT").assumptions() ==
        Made{{Assumed::missing_argument, 0x0}});
}

TEST_CASE("Arguments are naturally aligned, and must agree with the parameters of a binary") {
  Program program = program_of("MOV R0, c[0x0][0x218]\nNANOSLEEP R0\nEXIT");
  CHECK(Launched(program, one_warp({word(1), long_word(2)})).sleeps() == "2@ffffffff");
  program.name = "k";
  program.parameters = {{0, 8}};
  CHECK(refusal_of(program, one_warp({word(1)})) == "parameter 1 of k has 8 bytes, but its --arg has 4");
  CHECK(refusal_of(program, one_warp({buffer(), word(1)})) == "k takes 1 parameters, but 2 --arg were given");
}

}  // namespace
}  // namespace smsp
