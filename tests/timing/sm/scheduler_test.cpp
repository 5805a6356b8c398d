#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

/// Warps that are all eligible whenever the ALU is free.
std::string offers(int warps, int count) {
  return fmt::format(".warps {}; .repeat {}; Y2 IADD3 RZ, RZ, RZ, RZ; .end", warps, count);
}

TEST_CASE("The scheduler stays with its warp until that stalls or yields") {
  CHECK(Bench(".warps 2;" + times(3, "S1 NOP")).order() == "000111");
  CHECK(Bench(".warps 2; S1 NOP; Y1 NOP; S1 NOP").order() == "001101");
  CHECK(Bench(".warps 2; S2 NOP; S1 NOP; S1 NOP").order() == "010011");
}

TEST_CASE("A warp that has not yielded goes before one that has, though it has issued more") {
  const auto second = [](const std::string& code) {
    return Bench(".kernel a;" + times(8, "S1 NOP") + code + " NOP; S1 NOP; .kernel b; Y7 NOP; S1 NOP",
                 {{"scheduler.oldest_block_first", "false"}})
        .order()
        .substr(10, 1);
  };
  CHECK(second("S8") == "0");
  CHECK(second("Y8") == "1");
}

TEST_CASE("A warp gives way in the cycle in which its branch's target arrives, and no longer") {
  // The target arrives in cycle 11. The younger kernels are ready again in 11 and 12.
  const Bench bench(
      ".kernel a; .repeat 2; S1 NOP; S5 BRA 0x0; .end; .kernel b; S9 NOP; S2 NOP; .kernel c; S9 NOP; S2 NOP");
  CHECK(bench.order() == "00121002");
}

TEST_CASE("A warp that a full queue turns away loses its claim") {
  const auto order = [](const std::string& policy) {
    return Bench(".warps 2;" + times(40, "S1 LDS R8, [R28]"), {{"scheduler.policy", policy}}).order();
  };
  CHECK(order("greedy_round_robin").find('1') == 40);
  CHECK(order("least_issued").find('1') == 10 + 3);  // three have left the queue by then
}

// The order is the one that the H100 shows in the probe credit:long,2,0.
TEST_CASE("Among warps that have yielded, the one with the lowest tally of a few cycles ago goes first") {
  const auto shows = [](const Bench& bench, const std::string& period) {
    return bench.order().find(period + period) != std::string::npos;
  };
  const std::string turns = "0000011111000111110000011111010101010101010101111";
  CHECK(shows(Bench(offers(2, 200)), turns));
  CHECK_FALSE(shows(Bench(offers(2, 200), {{"scheduler.tally_delay", "4"}}), turns));
  CHECK_FALSE(shows(Bench(offers(2, 200), {{"scheduler.tally", "16"}}), turns));
}

TEST_CASE("An older block goes before a younger one, whatever their tallies") {
  const std::string code = ".kernel a;" + offers(1, 20) + "; .kernel b;" + offers(1, 20);
  CHECK(Bench(code).order() == "01" + std::string(19, '0') + std::string(19, '1'));
  CHECK(Bench(code, {{"scheduler.oldest_block_first", "false"}}).order().substr(0, 7) != "0100000");
}

TEST_CASE("The textbook policies can be chosen instead") {
  const auto order = [](const std::string& policy) {
    return Bench(".warps 3; S1 NOP; S2 NOP; S1 NOP", {{"scheduler.policy", policy}}).order();
  };
  CHECK(order("round_robin") == "012012012");
  CHECK(order("greedy_round_robin") == "001122012");
  CHECK(order("greedy_oldest") == "001101222");
  CHECK(order("greedy_youngest") == "002211210");
}

TEST_CASE("Warps that lose the choice are not selected, and those that lack a pipe are throttled") {
  const Bench bench(".warps 2; S4 IADD3 RZ, RZ, RZ, RZ");
  CHECK(bench.under(Stall::not_selected) == 1);
  CHECK(bench.under(Stall::math_pipe_throttle) == 1);
}

}  // namespace
}  // namespace smsp::bench
