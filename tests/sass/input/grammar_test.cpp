#include <cmath>

#include "arch/load.hpp"
#include "samples.hpp"

namespace smsp {
namespace {

Instruction only_instruction(const std::string& text) { return program_in(text).instructions.at(0); }

Operand second_operand(const std::string& text) { return only_instruction("MOV R0, " + text).operands.at(1); }

TEST_CASE("An instruction is a guard, an opcode, modifiers and operands") {
  const Instruction instruction = only_instruction("  @!UP1 IMAD.WIDE.U32 R2, R7.reuse, 0x4, RZ ;");
  CHECK(instruction.guard == Register{RegisterFile::uniform_predicate, 1});
  CHECK(instruction.guard_inverted);
  CHECK(instruction.opcode == "IMAD");
  CHECK(instruction.modifiers == std::vector<std::string>{"WIDE", "U32"});
  REQUIRE(instruction.operands.size() == 4);
  CHECK(instruction.operands[1].reuse);
  CHECK(instruction.operands[3].reg.is_fixed());
  CHECK(instruction.column == 9);
}

TEST_CASE("Numbers are read as the disassembler prints them") {
  CHECK(second_operand("-0x1").value == -1);
  CHECK(second_operand("0xffffffff").value == 0xffffffff);
  CHECK(second_operand("-24").real == -24.0);
  CHECK(second_operand("1.46e-39").real == 1.46e-39);
  CHECK(second_operand("+INF ").real == INFINITY);
  CHECK(std::isnan(second_operand("-QNAN").real));
}

TEST_CASE("A register keeps its signs, bars and selectors") {
  const Operand operand = second_operand("-|R7|.reuse.H0_H0");
  CHECK((operand.negated && operand.absolute && operand.reuse));
  CHECK(operand.modifiers == std::vector<std::string>{"H0_H0"});
  CHECK(second_operand("~R3").inverted);
}

TEST_CASE("An address is a descriptor, two registers and an offset") {
  const Operand address = second_operand("desc[UR6][R2.64+UR8+-0x10]");
  CHECK(address.descriptor == Register{RegisterFile::uniform, 6});
  CHECK(address.reg.index == 2);
  CHECK(address.uniform.index == 8);
  CHECK(address.value == -16);
  const Operand constant = second_operand("c[0x3][R4+0x8]");
  CHECK((constant.kind == OperandKind::constant && constant.bank == 3 && constant.value == 8));
  CHECK(second_operand("c[0x0][-0x7df8]").value == 0x8208);
  CHECK(second_operand("[a]").kind == OperandKind::address);
  CHECK(second_operand("32@lo((f + .L_x_0@srel))").name == "((f + .L_x_0@srel))");
}

TEST_CASE("Case and spacing make no difference") {
  CHECK(only_instruction("@p0  hgmma.64X8X16.f32 r24 ,gdesc[ ur8 ],r24,GSB0").text ==
        "@P0 HGMMA.64x8x16.F32 R24, gdesc[UR8], R24, gsb0");
  CHECK(only_instruction("RPCMOV.32 Rpc.LO, R2").operands[0].name == "RPC.LO");
  CHECK(only_instruction("s2ur ur5, sr_cgactaid").operands[1].name == "SR_CgaCtaId");
}

TEST_CASE("A return has no comma before its target") {
  CHECK(only_instruction("/*0000*/ RET.REL.NODEC R2 0x0;").target() == 0);
}

TEST_CASE("A fault is shown with its place, its line and a caret") {
  CHECK(refusal_of("NOP\nFADD R0, R1 R2") ==
        "f:2:13: expected ',' or the end of the instruction\nFADD R0, R1 R2\n            ^");
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"FADD R0, R255, R1", "f:1:10: the last such register is R254"},
      {"FADD R0, Q1, R1", "f:1:10: expected a register, a number or an address, not 'Q1'"},
      {"FADD R0, R1,", "f:1:13: expected an operand"},
      {"@R0 NOP", "f:1:2: expected a predicate"},
      {"LDS R0, [R1+R2]", "f:1:13: an address adds one general"},
      {"MOV R0, 0x1ffffffffffffffff", "f:1:9: expected a number of at most 64 bits"},
      {"MOV R0, 1e999", "f:1:9: this number is out of range"},
      {"MOV R0,\xa0R1", "a character outside ASCII"},
      {"[B------:R6:W-:-:S01] NOP", "f:1:11: expected a scoreboard counter from 0 to 5"},
      {"a:\nNOP\na: BRA a", "the label a is used twice"},
  }));
  INFO(refusal_of(text));
  CHECK(mentions(refusal_of(text), message));
}

TEST_CASE("An unknown opcode is refused with the nearest known one") {
  const Arch arch = load_arch("h100");
  CHECK_THROWS_WITH(check_opcodes(program_in("NOP\n  FFMAA R0, R1, R2, R3"), arch),
                    "f:2:3: unknown opcode FFMAA on h100; did you mean FFMA?\n  FFMAA R0, R1, R2, R3\n  ^");
  CHECK_NOTHROW(check_opcodes(program_in("1 IADD R0, R1, R2"), arch));
}

}  // namespace
}  // namespace smsp
