#include <fmt/core.h>

#include <functional>

#include "samples.hpp"
#include "sass/input/control_notation.hpp"
#include "sass/input/scanner.hpp"

namespace smsp {
namespace {

Program horner() { return program_in(sample_text("horner.cuobjdump.sass")); }

/// The sample's instructions with labels for targets, each line made by `line`.
std::string rewritten(const std::string& heading, const std::function<std::string(const Instruction&)>& line) {
  const Program program = program_in(sample_text("horner.nvdisasm.sass"));
  std::string text = heading;
  for (int i = 0; i < std::ssize(program.instructions); ++i) {
    for (const auto& [label, index] : program.labels)
      text += index == i && label.starts_with(".L") ? label + ":\n" : "";
    text += line(program.instructions[i]) + "\n";
  }
  return text;
}

Control control_in(const std::string& text) { return program_in(text).instructions.at(0).control.value(); }

TEST_CASE("cuobjdump's listing gives the name, the target, control bits and branch targets") {
  const Program program = horner();
  CHECK(program.name == "_Z6hornerPfi");
  CHECK(program.target == "sm_90");
  CHECK(program.instructions.at(0x19).target() == 0x14);
  CHECK(control_in("/*0000*/ NOP; /* 0x0000000000007918 */\n/* 0x0224c80000000000 */") ==
        Control{.stall = 4, .yield = true, .write_counter = 3, .read_counter = 2, .wait_mask = 0b100010});
}

TEST_CASE("nvdisasm's listing gives the same code, with source lines and the kernel's attributes") {
  const Program program = program_in(sample_text("horner.nvdisasm.sass"));
  check_same_code(program, horner());
  CHECK(program.instructions.at(0x18).source == SourceLine{"horner.cu", 8});
  CHECK(program.registers == 10);
  CHECK(program.shared_bytes == 256);
  REQUIRE(program.parameters.size() == 2);
  CHECK((program.parameters[1].offset == 8 && program.parameters[1].bytes == 4));
}

TEST_CASE("Every notation for a control code gives the same fields") {
  const Control expected{.stall = 13, .yield = true, .write_counter = 3, .read_counter = 0, .wait_mask = 0b100100};
  CHECK(control_in("[B--2--5:R0:W3:Y:S13] NOP ;") == expected);
  CHECK(control_in("[-R--:B--2--5:R0:W3:Y:S13] /*0000*/ NOP ;") == expected);
  CHECK(control_in("36:0:3:Y:d\tNOP;") == expected);
  CHECK(control_in("NOP &req={2,5} &rd=0x0 &wr=0x3 ?WAIT13_END_GROUP;") == expected);
  CHECK(control_in("NOP ?trans2;") == Control{.stall = 2});
}

TEST_CASE("Forms with labels and no addresses give the same code as cuobjdump's") {
  check_same_code(program_in(rewritten("horner(float*, int):\n", [](const Instruction& at) { return " " + at.text; })),
                  horner(), false);
  check_same_code(
      program_in(rewritten(".section .text.horner,\"ax\",@progbits\n",
                           [](const Instruction& at) { return control_text(*at.control) + at.text + " ;"; })),
      horner());
  check_same_code(program_in(rewritten("",
                                       [](const Instruction& at) {
                                         return fmt::format("/*{:04x}*/ {} ;  // | 3 : ^ v |", at.address, at.text);
                                       })),
                  horner(), false);
}

TEST_CASE("A listing as people save it gives the same code as a clean one") {
  const std::string clean = sample_text(GENERATE("horner.cuobjdump.sass", "horner.nvdisasm.sass"));
  const std::vector<std::string> variants = {
      replaced(clean, "\n", "\r\n"),
      replaced(clean, "\n", "\r"),
      replaced(clean, "\n", " \n\n"),
      replaced(clean, " ", "\u00a0"),
      replaced(clean, "  ", "\t"),
      replaced("\n" + clean, "\n", "\n> "),
      replaced(clean, "/*", "\x1b[1;32m/*\x1b[m"),
      "\ufeff" + clean,
      lower_case(clean),
      "Results:\nuser@host:~$ cuobjdump -sass a.out\n```sass\n" + clean + "```\nAny idea why R0 is slow?\n",
  };
  for (const std::string& variant : variants) check_same_code(program_in(variant), horner());
}

TEST_CASE("A forum paste may have numbers, fences and words around it, and the words are owned up to") {
  const Input input =
      read_text("Setup:\n```\n1 iadd R6, R6 , R2 // sum\n```\nand then\n```\n2: LD R0, [a]; (slow)\n```\nWhy?", "f");
  REQUIRE(input.kernels.front().program.instructions.size() == 2);
  CHECK(input.kernels.front().program.instructions[0].text == "IADD R6, R6, R2");
  CHECK(input.assumptions == std::vector<std::string>{"The words at lines 5 and 9 are not SASS, and were skipped."});
}

TEST_CASE("A diff is read as it is after the change") {
  const Input input = read_text("--- a.sass\n+++ b.sass\n@@ -1,2 +1,2 @@\n  NOP\n- MOV R0, R1\n+ MOV R0, R2\n", "f");
  CHECK(input.kernels.front().program.instructions.back().text == "MOV R0, R2");
  CHECK(mentions(input.assumptions.back(), "1 instructions added, 1 removed"));
}

TEST_CASE("A branch out of a fragment has no target") {
  CHECK_FALSE(program_in("MOV R0, R1\n@P0 BRA 0x10").instructions[1].target());
  CHECK_FALSE(program_in("MOV R0, R1\n@P0 BRA `(.L_x_9)").instructions[1].target());
}

TEST_CASE("A jump table gives its cases in order, unless one is missing") {
  const std::string branch = "BRX R4 -0x10 (*\"BRANCH_TARGETS .L_x_2,.L_x_1,.L_x_2\"*);\n.L_x_1:\nNOP;\n";
  CHECK(program_in(branch + ".L_x_2:\nEXIT;").instructions[0].cases == std::vector{2, 1, 2});
  CHECK(program_in(branch).instructions[0].cases.empty());
}

TEST_CASE("A line added to a listing by hand moves what follows, and branches still find their targets") {
  const Program program = program_in("/*0100*/ NOP;\nMOV R0, R1\n/*0110*/ MOV R1, R2;\n/*0120*/ BRA 0x110;");
  CHECK(program.instructions[3].address == 0x130);
  CHECK(program.instructions[3].target() == 2);
}

TEST_CASE("KeplerAs counts idle cycles, and its instructions lie in groups of seven") {
  const Input input = read_text("-:-:-:-:08 NOP;\n" + repeated("-:-:D:-:05 NOP;\n-:-:D:-:04 NOP;\n", 4), "f");
  const Program& program = input.kernels.front().program;
  CHECK(program.target == "sm_35");
  CHECK(program.instructions[0].control == Control{.stall = 9});
  CHECK(program.instructions[1].control == Control{.stall = 1});
  CHECK(program.instructions[4].control->dual);
  CHECK_FALSE(program.instructions[6].control->dual);
  CHECK(program.instructions[7].address == 0x48);
  CHECK(mentions(input.assumptions.at(0), "line 7 issues alone"));
}

TEST_CASE("Kepler's control word holds a byte for each of the next seven instructions") {
  const Program program =
      program_in("/* 0x08000000008010a0 */\n/*0008*/ NOP; /* 0x0 */\n/*0010*/ NOP;\n/*0018*/ NOP;\n/*0020*/ BRA 0x0;");
  CHECK(program.instructions[0].control == Control{.stall = 9});
  CHECK(program.instructions[1].control == Control{.dual = true});
  CHECK(program.instructions[2].control == Control{.stall = 1});
  CHECK(program.instructions[3].control == Control{.stall = 16});
  CHECK(program.instructions[3].target() == 0);
  CHECK(control_from_kepler_byte(0x3f) == Control{.stall = 32});
}

TEST_CASE("What cannot be read is refused with its cause and the way out") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "holds no SASS instructions"},
      {std::string("\xff\xfeN\0O\0P\0", 8), "UTF-16"},
      {".version 8.0\n.target sm_90\n", "this is PTX, not SASS"},
      {"add.s32 %r1, %r2, 1;", "this is PTX, not SASS"},
      {"__global__ void k() {}", "this is CUDA source"},
      {"code for sm_61\nFunction : k\n/*0008*/ NOP;", "Pascal's code"},
      {"/* 0x001fc400fe2007f6 */\n/*0008*/ NOP;", "Maxwell's, Pascal's"},
      {"--:-:6:Y:4 LDG.E R0, [R2];", "maxas's notation"},
      {"[{\"ELF\":{}}]", "run nvdisasm -hex"},
  }));
  INFO(refusal_of(text));
  CHECK(mentions(refusal_of(text), message));
}

TEST_CASE("The form can be named when the content would mislead") {
  CHECK(read_text("NOP", "f", {.form = "trace"}).is_trace);
  CHECK_FALSE(read_text(".end\nNOP", "f", {.form = "listing"}).is_trace);
  CHECK(mentions(refusal_of("NOP", {.form = "sas"}), "unknown form 'sas'"));
}

TEST_CASE("Input past a limit is refused") {
  CHECK(mentions(refusal_of("NOP\n" + std::string(65537, 'x')), "f:2: the line is longer than the limit"));
  CHECK(refusal_of("NOP\n#" + std::string(65535, 'x')) == "accepted");
  CHECK(mentions(refusal_of("MOV R0" + repeated(", R0", 12)), "more than 12 operands"));
  CHECK(mentions(refusal_of(repeated("NOP\n", 200'001)), "f:200001:1: more than the limit of 200000 instructions"));
}

}  // namespace
}  // namespace smsp
