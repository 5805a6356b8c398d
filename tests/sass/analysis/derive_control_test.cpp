#include "sass/analysis/derive_control.hpp"

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"

namespace smsp {
namespace {

std::vector<Control> derived(const std::string& text, const Arch& arch = load_arch("h100"), bool launched = false) {
  Kernel kernel = read_text(text, "f").kernels.front();
  if (launched) kernel.run = Launch{};
  derive_control(kernel, arch);
  std::vector<Control> codes;
  for (const Instruction& instruction : kernel.program.instructions) codes.push_back(*instruction.control);
  return codes;
}

std::vector<int> stalls(const std::string& text, bool launched = true) {
  std::vector<int> counts;
  for (const Control& code : derived(text, load_arch("h100"), launched)) counts.push_back(code.stall);
  return counts;
}

bool waits_for(const Control& waiter, int counter) {
  return counter != Control::kNoCounter && (waiter.wait_mask >> counter & 1) != 0;
}

TEST_CASE("A result's latency is made up just before the instruction that needs it") {
  CHECK(stalls("FADD R0, R1, R2\nFADD R3, R1, R2\nFADD R4, R0, R2") == std::vector{1, 3, 1});
  CHECK(stalls("FADD R0, R1, R2\nIADD3 R4, R0, R2, RZ") == std::vector{5, 1});
  CHECK(stalls("DADD R0, R2, R4\nDADD R6, R0, R4") == std::vector{8, 1});
}

TEST_CASE("A predicate takes longer to reach a guard than to reach an operand") {
  CHECK(stalls("ISETP.NE.AND P0, PT, R0, RZ, PT\n@P0 MOV R1, R2").front() == 13);
  CHECK(stalls("ISETP.NE.AND P0, PT, R0, RZ, PT\nSEL R1, R2, R3, P0").front() == 4);
}

TEST_CASE("A wide multiply makes its low word first, and reads the high word of its addend last") {
  CHECK(stalls("IMAD.WIDE R0, R2, R3, RZ\nIADD3 R4, R0, R2, RZ").front() == 3);
  CHECK(stalls("IMAD.WIDE R0, R2, R3, RZ\nIADD3 R4, R1, R2, RZ").front() == 5);
  CHECK(stalls("MOV R5, R2\nIMAD.HI R0, R2, R3, R4").front() == 3);
}

TEST_CASE("Instructions for one pipe are spaced by its interval") {
  CHECK(stalls("MOV R0, R1\nMOV R2, R1\nFADD R3, R1, R1\nFADD R4, R1, R1") == std::vector{2, 1, 1, 1});
}

TEST_CASE("A dependence is kept from one turn of a repeat or of the whole to the next") {
  CHECK(stalls("FADD R0, R0, R1\nFADD R2, R2, R1", false) == std::vector{1, 3});
  CHECK(stalls(".repeat 2\nFADD R0, R0, R1\n.end\nFADD R2, R3, R1\nMOV R0, RZ\nNOP\nNOP\nNOP\nNOP", false).front() ==
        4);
}

TEST_CASE("A loop does not pay on every turn for what comes before it") {
  const std::string text = "LDC R3, c[0x0][0x210]\nDADD R0, R6, R4\nloop: NOP\nFADD R2, R0, R3\n@P0 BRA loop";
  CHECK(stalls(text) == std::vector{2, 9, 1, 1, 5});
  const std::vector<Control> codes = derived(text, load_arch("h100"), true);
  CHECK(waits_for(codes[1], codes[0].write_counter));
  CHECK(codes[3].wait_mask == 0);
}

TEST_CASE("A load's first user waits on its counter, two cycles later at the soonest") {
  const std::vector<Control> codes = derived("LDS R0, [R9]\nFADD R1, R0, R0\nFADD R2, R0, R0");
  CHECK(codes[0].stall == 2);
  CHECK(waits_for(codes[1], codes[0].write_counter));
  CHECK(codes[2].wait_mask == 0);
}

TEST_CASE("A store's source is not overwritten until it has been read") {
  const std::vector<Control> codes = derived("STS [R9], R0\nMOV R0, RZ");
  CHECK(waits_for(codes[1], codes[0].read_counter));
}

TEST_CASE("Loads in flight get counters of their own") {
  const std::vector<Control> codes = derived("LDS R0, [R9]\nLDG.E R1, [R10.64]\nFADD R2, R0, R0\nFADD R3, R1, R1");
  CHECK_FALSE(waits_for(codes[2], codes[1].write_counter));
  CHECK(waits_for(codes[3], codes[1].write_counter));
}

TEST_CASE("A group of asynchronous copies goes on the counter that DEPBAR names") {
  const std::vector<Control> codes = derived("LDGDEPBAR\nLDS R0, [R9]\nDEPBAR.LE SB0, 0x1\nMOV R1, R0");
  CHECK(codes[0].write_counter == 0);
  CHECK(codes[1].write_counter != 0);
}

TEST_CASE("Codes that the input gives are kept, and their counters are waited for") {
  const std::vector<Control> codes = derived("[B------:R-:W4:-:S07] LDS R0, [R9]\nFADD R1, R0, R0");
  CHECK(codes[0] == Control{.stall = 7, .write_counter = 4});
  CHECK(codes[1].wait_mask == 1 << 4);
}

TEST_CASE("With dual issue, independent neighbours pair, but never three in a row") {
  const Arch arch = load_arch("h100", {{"scheduler.issue_width", "2"}});
  const std::vector<Control> codes =
      derived("FADD R0, R1, R1\nMOV R2, R1\nFADD R3, R1, R1\nFADD R4, R3, R1", arch, true);
  CHECK((codes[0].dual && !codes[1].dual && !codes[2].dual));
}

TEST_CASE("Every case of a jump table waits for a load from before the jump") {
  const auto codes =
      derived("LDS R0, [R2]\nBRX R4 -0x20 (*\"BRANCH_TARGETS .L_1,.L_2\"*);\n.L_1:\nEXIT\n.L_2:\nFADD R1, R0, R0\nEXIT",
              load_arch("h100"), true);
  CHECK(waits_for(codes[3], codes[0].write_counter));
}

TEST_CASE("Before Ampere a result takes 8 cycles to reach a queued instruction") {
  const std::string text = "FADD R0, R1, R2\nSTS [R3], R0";
  CHECK(derived(text, load_arch("t4"), true).front().stall == 8);
  CHECK(derived(text, load_arch("a100"), true).front().stall == 5);
}

TEST_CASE("Kepler's carry flag is a dependence") {
  CHECK(derived("IADD R0.CC, R0, R2\nIADD.X R1, R1, R3", load_arch("k20"), true).front().stall == 13);
  CHECK(derived("IADD R0, R0, R2\nIADD.X R1, R1, R3", load_arch("k20"), true).front().dual);
}

TEST_CASE("Kepler's hardware waits for a load, which its control codes cannot") {
  const auto codes = derived("-:-:D:-:04 LDS R0, [R2]\n-:-:-:-:08 FADD R1, R0, R0", load_arch("k20"), true);
  CHECK(waits_for(codes[1], codes[0].write_counter));
  CHECK_FALSE(codes[0].dual);
  CHECK(codes[1].stall == 9);
}

TEST_CASE("Kepler's hardware catches a stall count that is a cycle short, at a cost of 32") {
  const auto [idle, stall, replayed] =
      GENERATE(table<std::string, int, std::vector<int>>({{"08", 9, {}}, {"07", 8 + 32, {1}}}));
  Kernel kernel = read_text("-:-:-:-:" + idle + " FADD R0, R1, R2\n-:-:-:-:08 FADD R3, R0, R0", "f").kernels.front();
  CHECK(derive_control(kernel, load_arch("k20")).replayed == replayed);
  CHECK(kernel.program.instructions[0].control->stall == stall);
}

}  // namespace
}  // namespace smsp
