#include "exec/launched.hpp"
#include "sass/analysis/derive_control.hpp"
#include "timing/sm/run.hpp"

namespace smsp {
namespace {

/// R0 is the lane, and P0 holds in the first eight.
const std::string kFirstEight = "S2R R0, SR_TID.X\nISETP.LT.U32.AND P0, PT, R0, 0x8, PT\n";

std::vector<Flow> flows_of(const std::vector<Step>& steps) {
  std::vector<Flow> flows;
  flows.reserve(steps.size());
  for (const Step& step : steps) flows.push_back(step.details.flow);
  return flows;
}

TEST_CASE("A loop runs as often as its argument says") {
  const Launched loop(R"(
         MOV R0, RZ
    top: IADD3 R0, R0, 0x1, RZ
         ISETP.LT.AND P0, PT, R0, c[0x0][0x210], PT
         @P0 BRA top
         EXIT)",
                      one_warp({word(3)}));
  CHECK(flows_of(loop.steps()) == std::vector{Flow::jump, Flow::jump, Flow::onward, Flow::exit});
  CHECK(loop.assumptions().empty());
}

TEST_CASE("The lanes that fall through go first, and all go on together after BSYNC") {
  const Launched diamond(kFirstEight + R"(
            BSSY B0, after
            @P0 BRA other
            NANOSLEEP 0x1
            BRA joined
    other:  NANOSLEEP 0x2
    joined: BSYNC B0
    after:  NANOSLEEP 0x3
            EXIT)");
  CHECK(diamond.sleeps() == "1@ffffff00 2@ff 3@ffffffff");
  CHECK(flows_of(diamond.at("BRA")) == std::vector{Flow::diverge, Flow::jump});
  CHECK(flows_of(diamond.at("BSYNC")) == std::vector{Flow::resume, Flow::onward});
}

TEST_CASE("Lanes do not join by chance of reaching the same address") {
  CHECK(Launched(kFirstEight + "@P0 BRA on\nNANOSLEEP 0x1\non: NANOSLEEP 0x2\nEXIT").sleeps() ==
        "1@ffffff00 2@ffffff00 2@ff");
}

TEST_CASE("Nobody waits for lanes that have exited or broken out") {
  const std::string leave = GENERATE("EXIT", "BREAK B0\nBRA out");
  const Launched launched(kFirstEight + "BSSY B0, after\n@!P0 BRA joined\n" + leave + R"(
    joined: BSYNC B0
    after:  NANOSLEEP 0x1
    out:    EXIT)");
  CHECK(launched.sleeps() == "1@ffffff00");
}

TEST_CASE("A guard picks lanes with no branch, and leaves the others' registers alone") {
  CHECK(Launched(kFirstEight + "MOV R1, 0x5\n@P0 MOV R1, 0x7\n@P0 NANOSLEEP R1\n@!P0 NANOSLEEP R1\nEXIT").sleeps() ==
        "7@ff 5@ffffff00");
}

TEST_CASE("RET goes back to the call that each lane came from") {
  const Launched calls(kFirstEight + R"(
           CALL.REL.NOINC sub
           NANOSLEEP 0x1
           @P0 BRA other
           CALL.REL.NOINC sub
           NANOSLEEP 0x2
           EXIT
    other: CALL.REL.NOINC sub
           NANOSLEEP 0x3
           EXIT
    sub:   NANOSLEEP 0x9
           RET.REL.NODEC R2 0x0)");
  CHECK(calls.sleeps() == "9@ffffffff 1@ffffffff 9@ffffff00 2@ffffff00 9@ff 3@ff");
}

TEST_CASE("Recursion without end is refused") {
  CHECK(refusal_of("top: NOP\nCALL.REL.NOINC top\nEXIT") == "f:2:1: calls nest more than 1024 deep");
}

TEST_CASE("A diverged warp arrives at a block barrier once") {
  const auto barriers = Launched(kFirstEight + "@P0 BRA on\nNOP\non: BAR.SYNC 0x3, 0x40\nEXIT").at("BAR");
  REQUIRE(barriers.size() == 2);
  CHECK(barriers[0].details.lanes != 0);
  CHECK(barriers[0].details.barrier == 3);
  CHECK(barriers[0].details.count == 64);
  CHECK(barriers[1].details.lanes == 0);
}

TEST_CASE("A spin on an mbarrier is one wait, after the arrival that it pairs with") {
  const auto signals = Launched(R"(
          UMOV UR4, 0x400
          MOV R1, 0x10
          SYNCS.ARRIVE.TRANS64 RZ, [UR4+0x8], R1
          MOV R2, 0x80000000
    spin: SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4+0x8], R2
          @!P0 BRA spin
          EXIT)")
                           .at("SYNCS");
  REQUIRE(signals.size() == 2);
  CHECK(signals[0].details ==
        Step::Details{.lanes = ~0U, .signal = Signal::arrive, .barrier = 0x408, .count = 32, .bytes = 512});
  CHECK(signals[1].details == Step::Details{.lanes = ~0U, .signal = Signal::wait, .barrier = 0x408, .count = 1});
}

TEST_CASE("An mbarrier can be set up with its first phase already over") {
  const auto outcome = [](const std::string& high_word) {
    return refusal_of("UMOV UR4, 0x1ffffe\nUMOV UR5, " + high_word + R"(
            SYNCS.EXCH.64 URZ, [URZ], UR4
      spin: SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [URZ], RZ
            @!P0 BRA spin
            EXIT)");
  };
  CHECK(outcome("0xfffff800").starts_with("accepted"));
  CHECK(outcome("0x7ffff800").starts_with("the warps wait for each other"));
}

TEST_CASE("A sleep that an mbarrier ends has no time of its own") {
  CHECK(Launched("NANOSLEEP.SYNCS 0xc350\nNANOSLEEP 0x40\nEXIT").sleeps() == "0@ffffffff 64@ffffffff");
}

TEST_CASE("A multicast with an empty mask copies nothing") {
  const auto signal = [](const std::string& mask_and_size) {
    return Launched("ULDC.64 UR6, c[0x0][0x210]\nUMOV UR8, " + mask_and_size +
                        "\nUBLKCP.S.G.MULTICAST [UR4], [UR6], UR8\nEXIT",
                    one_warp({buffer()}))
        .at("UBLKCP")
        .at(0)
        .details.signal;
  };
  CHECK(signal("0x10008") == Signal::copy_in);
  CHECK(signal("0x8") == Signal::none);
}

TEST_CASE("A branch on the size of an ordinary number splits the lanes") {
  const auto sleeps = [](const std::string& threshold) {
    return Launched("LDS R0, [RZ]\nFSETP.GE.AND P0, PT, |R0|, " + threshold +
                    ", PT\n@P0 BRA on\nNANOSLEEP 0x1\non: EXIT")
        .sleeps();
  };
  CHECK(sleeps("0.6") == "1@55555555");
  CHECK(sleeps("9") == "1@ffffffff");
}

TEST_CASE("Threads that drop out of an mbarrier are not waited for again") {
  const auto instructions = [](const std::string& first_arrival) {
    Kernel kernel{program_of(kFirstEight + R"(
      UMOV UR4, 0x1fffc0  # 32 arrivals
      SYNCS.EXCH.64 URZ, [URZ], UR4
      @P0 SYNCS.ARRIVE.TRANS64.)" +
                             first_arrival + R"( RZ, [URZ], RZ
      @!P0 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
      @!P0 SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ], RZ
      MOV R2, 0x80000000
      spin: SYNCS.PHASECHK.TRANS64.TRYWAIT P1, [URZ], R2
      @!P1 BRA spin
      EXIT)"),
                  one_warp()};
    derive_control(kernel, h100());
    return run(h100(), std::array{prepare(kernel, h100()).job}).instructions;
  };
  CHECK(instructions("OPTOUT.A1T0") == 11);
  CHECK_THROWS_AS(instructions("A1T0"), InputError);
}

TEST_CASE("cp.async reports to an mbarrier, with or without arrivals of its own") {
  const auto [form, arrivals] = GENERATE(table<std::string, std::uint32_t>({{"ARVCNT", 32}, {"TRANSCNT", 0}}));
  CHECK(Launched("ARRIVES.LDGSTSBAR.64." + form + " [URZ+0x10]\nEXIT").at("ARRIVES").at(0).details ==
        Step::Details{.lanes = ~0U, .signal = Signal::arrive, .barrier = 0x10, .count = arrivals});
}

TEST_CASE("A loop counter survives a spill to local memory") {
  const Launched spilled(R"(
         MOV R1, c[0x0][0x28]
         STL [R1+0x4], RZ
    top: LDL R0, [R1+0x4]
         IADD3 R0, R0, 0x1, RZ
         STL [R1+0x4], R0
         ISETP.LT.AND P0, PT, R0, 0x5, PT
         @P0 BRA top
         EXIT)");
  CHECK(spilled.at("BRA").size() == 5);
  CHECK(spilled.assumptions().empty());
}

TEST_CASE("A switch follows the table that nvdisasm prints") {
  const Launched launched(R"(
          S2R R0, SR_TID.X
          LOP3.LUT R0, R0, 0x4, RZ, 0xc0, !PT
          LDC R2, c[0x2][R0]
          BRX R2 -0x40 (*"BRANCH_TARGETS zero,one"*);
    zero: NANOSLEEP 0x0
          EXIT
    one:  NANOSLEEP 0x1
          EXIT)");
  CHECK(launched.sleeps() == "0@f0f0f0f 1@f0f0f0f0");
  CHECK(launched.assumptions().empty());
}

TEST_CASE("Without its table, a switch has its cases from the last to the first, and then an empty default") {
  const auto sleeps = [](std::uint32_t entry) {
    const Launched launched(R"(
           MOV R0, c[0x0][0x210]
           LDC R2, c[0x2][R0+0xc]
           BRX R2 -0x30
           NANOSLEEP 0x1
           BRA end
           NANOSLEEP 0x0
      end: EXIT)",
                            one_warp({word(4 * entry)}));
    const std::string text = launched.sleeps();
    CHECK(launched.assumptions() == Made{{Assumed::case_order, 0x20}});
    return text.substr(0, 1);
  };
  CHECK(sleeps(0) == "0");
  CHECK(sleeps(1) == "1");
  CHECK(sleeps(2).empty());
}

TEST_CASE("A fragment ends at its last line, but may not branch out of itself") {
  CHECK(flows_of(Launched("FADD R0, R0, R1").steps()) == std::vector{Flow::exit});
  CHECK(refusal_of("NOP\n@P0 BRA `(.L_x_7)\nEXIT") ==
        "f:2:5: a launch needs the whole kernel, but this branch leads out of the listing");
}

TEST_CASE("A loop in which nothing changes is refused, with its place") {
  CHECK(refusal_of("NOP\ntop: FADD R0, R0, R1\nBRA top\nEXIT") ==
        "f:3:1: the run would never end: warp 0 of block 0 stays in the loop at 0x20, and nothing that its exit "
        "depends on changes");
}

}  // namespace
}  // namespace smsp
