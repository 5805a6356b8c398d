#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

const std::string kAdd = "S1 IADD3 RZ, RZ, RZ, RZ;";
const std::string kFma = "S1 FFMA RZ, RZ, RZ, RZ;";
const std::string kImad = "S1 IMAD RZ, RZ, RZ, RZ;";
const std::string kHalf = "S1 HFMA2 RZ, RZ, RZ, RZ;";
const std::string kDouble = "S1 DFMA RZ, RZ, RZ, RZ;";
const std::string kHalfOnTensor = "S1 HFMA2.MMA RZ, RZ, RZ, RZ;";
const std::string kProduct = "S1 HMMA.16816.F32 R24, R16, R20, RZ;";
const std::string kShortProduct = "S1 HMMA.1688.F32 R24, R16, R20, RZ;";

TEST_CASE("A pipe of 16 lanes takes a warp every other cycle") {
  CHECK(issues(times(3, kAdd)) == Cycles{0, 2, 4});
  CHECK(issues(times(3, kDouble)) == Cycles{0, 2, 4});
  CHECK(issues(times(3, "S1 UIADD3 UR4, UR4, 0x1, URZ")) == Cycles{0, 2, 4});
  CHECK(Bench(times(3, kAdd)).under(Stall::math_pipe_throttle) == 2);
}

TEST_CASE("A pipe's throttle follows from its lanes") {
  CHECK(last_issue(times(2, kAdd), {{"pipes.alu.lanes", "32"}}) == 1);
  CHECK(last_issue(times(2, kAdd), {{"pipes.alu.lanes", "8"}}) == 4);
}

TEST_CASE("Another pipe, or none, is free in between") {
  CHECK(issues(kAdd + kImad + kAdd + kImad) == Cycles{0, 1, 2, 3});
  CHECK(issues(times(3, "S1 PMTRIG 0x1")) == Cycles{0, 1, 2});
}

TEST_CASE("FP32 takes fmalite when it can, and so leaves fmaheavy to IMAD") {
  CHECK(issues(times(4, kFma)) == Cycles{0, 1, 2, 3});
  CHECK(issues(kFma + kImad) == Cycles{0, 1});
  CHECK(issues(kFma + kFma + kImad) == Cycles{0, 1, 3});
  CHECK(issues(kImad + kImad) == Cycles{0, 2});
}

TEST_CASE("FP16 needs and holds both FMA halves") {
  CHECK(issues(kHalf + kFma) == Cycles{0, 2});
  CHECK(issues(kFma + kHalf) == Cycles{0, 2});
  CHECK(issues(kHalf + kAdd) == Cycles{0, 1});
}

TEST_CASE("FP64 and the tensor core share their turns") {
  CHECK(issues(kDouble + kHalfOnTensor + kDouble) == Cycles{0, 2, 4});
  CHECK(last_issue(kShortProduct + kShortProduct) == 4);
  CHECK(last_issue(kProduct + kProduct) == 6);
  CHECK(last_issue(kShortProduct + kDouble) == 7);
  CHECK(last_issue(kProduct + kDouble) == 9);
  CHECK(last_issue(kProduct + kHalfOnTensor) == 9);
  CHECK(last_issue(kProduct + kFma) == 1);
}

TEST_CASE("XU starts one instruction in eight cycles, behind a queue of two") {
  const std::string code = times(4, "S1 MUFU.EX2 RZ, RZ");
  CHECK(issues(code) == Cycles{0, 1, 12, 20});
  CHECK(Bench(code).under(Stall::mio_throttle) == 10 + 7);
}

TEST_CASE("A 64-bit source costs XU two more cycles") {
  const std::string wait = "[B0-----:R-:W-:-:S01] NOP";
  CHECK(last_issue("[B------:R-:W0:-:S02] F2F.F64.F32 R0, R2;" + wait) == 17);
  CHECK(last_issue("[B------:R-:W0:-:S02] F2F.F32.F64 R0, R2;" + wait) == 19);
}

TEST_CASE("Each sub-partition has its own XU, but all share the unit that loads constants") {
  const auto end = [](const std::string& line) { return Bench("[B------:R-:W0:-:S02] " + line).counts.cycles; };
  CHECK(end("MUFU.EX2 R0, RZ") == 17);
  CHECK(end("LDC R0, c[0x0][0x210]") == 25 + 3 * 2);
}

TEST_CASE("A DMMA frees its sources long before its result is there") {
  const auto wait_for = [](const std::string& counters, const std::string& shape) {
    return last_issue("[B------:" + counters + ":-:S02] DMMA." + shape +
                      " R8, R16, R24, R8; [B0-----:R-:W-:-:S01] NOP");
  };
  CHECK(wait_for("R0:W-", "8x8x4") == 7);
  CHECK(wait_for("R-:W0", "8x8x4") == 26);
  CHECK(wait_for("R0:W-", "16x8x8") == 23);
  CHECK(wait_for("R-:W0", "16x8x8") == 50);
}

TEST_CASE("A pair issues in one cycle only with the width for it, and a pipe for each") {
  const std::string pair = "[B------:R-:W-:D:S01] IADD3 RZ, RZ, RZ, RZ;";
  const std::vector<Setting> wide = {{"scheduler.issue_width", "2"}};
  CHECK(issues(pair + kFma) == Cycles{0, 1});
  CHECK(issues(pair + kFma + kImad, wide) == Cycles{0, 0, 1});
  CHECK(issues(pair + kAdd, wide) == Cycles{0, 2});
}

}  // namespace
}  // namespace smsp::bench
