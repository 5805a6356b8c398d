// What people write beside, between and around instructions.
#include "samples.hpp"

namespace smsp {
namespace {

const std::string kMultiply = "FMUL R2, R2, R5";
const std::string kAdd = "FADD R2, R2, R7";

std::vector<std::string> texts_in(const std::string& text) {
  std::vector<std::string> texts;
  for (const Instruction& instruction : program_in(text).instructions) texts.push_back(instruction.text);
  return texts;
}

TEST_CASE("A remark beside an instruction changes nothing") {
  const std::string code = GENERATE(as<std::string>{}, kMultiply, "EXIT", "@P0 BRA `(.L_x_1)", "BAR.SYNC 0x0",
                                    "RET.REL.NODEC R2 0x0", "LDS R0, [R2+0x4]");
  const std::string remark = GENERATE("   ← slow here", " ← slow", "  <- and here", "   stall=4", "\t12\t0.5%", " (a)",
                                      " ; R2 = R2 * R5", " ; exit", " -- why", " - why", "  4 cycles", "  ?? why",
                                      "  R2 is the sum", "  慢", " ...", " |", " ; was: MOV R1, R2");
  INFO(code << remark);
  CHECK(texts_in(code + remark + "\n" + kAdd) == std::vector{code, kAdd});
}

TEST_CASE("A remark before an instruction changes nothing") {
  const std::string lead =
      GENERATE("=> ", "* ", "| ", "-> ", "/* first */ ", "[4 cycles] ", "/0040/ ", "/\\*0040\\*/ ", "3. ");
  INFO(lead);
  CHECK(texts_in(lead + kMultiply + "\n" + kAdd) == std::vector{kMultiply, kAdd});
  CHECK(texts_in("`" + kMultiply + "`") == std::vector{kMultiply});
}

TEST_CASE("A remark above, between or below instructions changes nothing") {
  const std::string remark =
      GENERATE("; Location scale.jl:3", "; MOV R0, R1", "NANOSLEEP is a slow one.", "Exit early", "what now", "uses R2",
               "the R2 register is slow", "Then R2, R3 are added", "FFMA throughput", "-- a note",
               "@somebody wrote:", "I think FADD R2, R2, R7 is slow", "0x150 is where it starts", "break;",
               "note:", "BAR 是同步 指令", "/* two\nMOV R0, R1\nlines */");
  INFO(remark);
  CHECK(texts_in(remark + "\n" + kMultiply + "\n" + remark + "\n" + kAdd + "\n" + remark) ==
        std::vector{kMultiply, kAdd});
}

TEST_CASE("A mistyped instruction is an error wherever it stands") {
  const std::string typo = GENERATE(
      "FADD R2 R2, R7", "FADD R2, R2 R7", "FADD R2, R2 -R7", "FADD R2, R2 0x1", "LDS R2 [R4]", "FADDR2, R2, R7",
      "F ADD R2, R2, R7", "FADD, R2, R2, R7", "R2, R2, R7", "P0 FADD R2, R2, R7", "FADD a, b, c", "FADD Q2, R2, R7",
      "FADD R2, R2, R7 .reuse", "FADD R2, R2, R7 x;", "FADD R2, R2, R7 FADD R2, R2, R7", "and R0, R1 are live");
  INFO(typo);
  CHECK(mentions(refusal_of(typo + "\n" + kAdd), "f:1:"));
  CHECK(mentions(refusal_of(kAdd + "\n" + typo + "\n" + kAdd), "f:2:"));
  CHECK(mentions(refusal_of(kAdd + "\n" + typo), "f:2:"));
}

TEST_CASE("A lone word that is almost an opcode is a title above the code, and an error within it") {
  const std::string word = GENERATE("EXTI", "FFMA", "BARR.SYNC 0");
  CHECK(texts_in(word + "\n" + kAdd) == std::vector{kAdd});
  CHECK(mentions(refusal_of(kAdd + "\n" + word), "f:2:1: expected an instruction"));
}

TEST_CASE("A table of opcode counts holds no SASS") {
  CHECK(mentions(refusal_of(GENERATE("add    12\nbra     3\nmul     7\n", "FFMA 128\nBRA 3\nNOP 12\nEXIT 1\n")),
                 "holds no SASS"));
}

TEST_CASE("Instructions that share a line are all read") {
  CHECK(texts_in(kMultiply + " ; " + kAdd + "\n" + kMultiply + ";" + kAdd + "; EXIT") ==
        std::vector<std::string>{kMultiply, kAdd, kMultiply, kAdd, "EXIT"});
  const Program program = program_in("/*0000*/ NOP; /* 0x0000000000007918 */ /* 0x000fc80000000000 */ /*0010*/ NOP;");
  REQUIRE(program.instructions.size() == 2);
  CHECK(program.instructions[0].control->stall == 4);
}

TEST_CASE("What the text leaves out is said, with its line") {
  const auto [middle, said] = GENERATE(table<std::string, std::string>({
      {"...", "Code is missing at line 2"},
      {"… six more …", "Code is missing at line 2"},
      {"// ...", "Code is missing at line 2"},
      {"[...]", "Code is missing at line 2"},
      {"LOP3.LUT R3, R2, ...", "Operands are missing at line 2"},
      {"LDG.E R3, desc[...][R4.64+...]", "Operands are missing at line 2"},
      {"LDS R3, ...[R4], c[...]", "Operands are missing at line 2"},
      {"FFMA ...", "Operands are missing at line 2"},
      {"[B------:R-:W0] LDS R2, [R4] ;", "The control code at line 2 lacks"},
      {"and so it goes on", "The words at line 2 are not SASS"},
  }));
  INFO(middle);
  const Input input = read_text("/*0000*/" + kMultiply + "\n" + middle + "\n" + kAdd, "f");
  REQUIRE(input.assumptions.size() == 1);
  CHECK(mentions(input.assumptions[0], said));
  CHECK(read_text(sample_text("horner.cuobjdump.sass"), "f").assumptions.empty());
}

}  // namespace
}  // namespace smsp
