#include "sass/isa/effects.hpp"

#include <fmt/core.h>

#include "catch.hpp"
#include "sass/input/read.hpp"

namespace smsp {
namespace {

Instruction instruction_from(const std::string& text) {
  return read_text("/*0000*/ " + text, "test").kernels.front().program.instructions.front();
}

std::string spelled(const std::vector<RegisterUse>& uses) {
  constexpr std::array<std::string_view, 5> kPrefixes = {"R", "UR", "P", "UP", "B"};
  std::string text;
  for (const RegisterUse& use : uses) {
    text += fmt::format("{}{}", kPrefixes.at(static_cast<std::size_t>(use.first.file)), use.first.index);
    text += use.count > 1 ? fmt::format("-{} ", use.first.index + use.count - 1) : " ";
  }
  return text;
}

std::string slots_of(const std::string& text) {
  std::string slots;
  for (const RegisterUse& use : effects_of(instruction_from(text)).reads) {
    if (use.slot != RegisterUse::kNoSlot) slots += static_cast<char>('A' + use.slot);
  }
  return slots;
}

// As nvdisasm's life ranges mark them.
TEST_CASE("An instruction writes and reads the registers that its operands imply") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"FFMA R1, R2, c[0x0][0x10], RZ", "R1 <- R2 "},
      {"@!P3 MOV R1, UR4", "R1 <- P3 UR4 "},
      {"IADD3 R10, P0, P1, R7, UR4, R6", "R10 P0 P1 <- R7 UR4 R6 "},
      {"IADD3.X R6, RZ, R6, RZ, P2, !PT", "R6 <- R6 P2 "},
      {"IMAD.WIDE.U32 R2, P1, R5, 0x4, R8", "R2-3 P1 <- R5 R8-9 "},
      {"IMAD.HI.U32 R17, R16, R3, R14", "R17 <- R16 R3 R14-15 "},
      {"UIADD3.64 UR10, UR8, 0x4, URZ", "UR10-11 <- UR8-9 "},
      {"LOP3.LUT P0, R1, R15, 0x7, RZ, 0xc0, !PT", "P0 R1 <- R15 "},
      {"ISETP.NE.AND.EX P0, PT, R1, UR4, P2, P3", "P0 <- R1 UR4 P2 P3 "},
      {"PLOP3.LUT P0, P1, P2, P3, UP0, 0x80, 0x0", "P0 P1 <- P2 P3 UP0 "},
      {"FCHK P0, R2, R3", "P0 <- R2 R3 "},
      {"VOTE.ANY R1, P0, P1", "R1 P0 <- P1 "},
      {"VOTE.ALL P0, P1", "P0 <- P1 "},
      {"R2P PR, R4, 0x6", "P1 P2 <- R4 "},
      {"P2R R4, PR, RZ, 0x8", "R4 <- P3 "},
      {"DFMA R4, R6, R8, -UR4", "R4-5 <- R6-7 R8-9 UR4-5 "},
      {"DSETP.GT.AND P2, PT, R18, 4, PT", "P2 <- R18-19 "},
      {"F2F.F32.F64 R20, R22", "R20 <- R22-23 "},
      {"F2I.U64.TRUNC R2, R4", "R2-3 <- R4 "},
      {"I2F.F64.U32 R2, R0", "R2-3 <- R0 "},
      {"FRND.F64 R2, R4", "R2-3 <- R4-5 "},
      {"CS2R R8, SRZ", "R8-9 <- "},
      {"CS2R.32 R8, SR_CLOCKLO", "R8 <- "},
      {"SHFL.DOWN P2, R14, R7, R16, R18", "P2 R14 <- R7 R16 R18 "},
      {"LDG.E.128 R4, desc[UR6][R2.64+0x10]", "R4-7 <- R2-3 UR6-7 "},
      {"LDG.E.SYS R4, [R2]", "R4 <- R2-3 "},
      {"LDG.E.SYS R4, [R2.U32+UR4]", "R4 <- R2 UR4-5 "},
      {"STS.64 [R2+UR5+0x8], R6", "<- R2 UR5 R6-7 "},
      {"LDSM.16.M88.4 R28, [R0]", "R28-31 <- R0 "},
      {"LDC.64 R2, c[0x0][R7+0x10]", "R2-3 <- R7 "},
      {"LDGSTS.E.128 [R41], desc[UR14][R12.64], P0", "<- R41 R12-13 UR14-15 P0 "},
      {"ATOMG.E.CAS.64 PT, R4, [R2], R8, R10", "R4-5 <- R2-3 R8-9 R10-11 "},
      {"HMMA.16816.F32 R12, R4, R2, R16", "R12-15 <- R4-7 R2-3 R16-19 "},
      {"QMMA.16832.F32.E2M1.E3M2 R12, R4, R2, R16", "R12-15 <- R4-7 R2-3 R16-19 "},
      {"OMMA.SF.16864.F32.E2M1.E2M1.E8 R12, R4, R2, R16, R8, R9, URZ", "R12-15 <- R4-7 R2-3 R16-19 R8 R9 "},
      {"LDG.E.ENL2.256 R16, R12, desc[UR4][R2.64]", "R16-19 R12-15 <- R2-3 UR4-5 "},
      {"STG.E.ENL2.256 desc[UR4][R2.64], R12, R20", "<- R2-3 UR4-5 R12-15 R20-23 "},
      {"ISETP.GE.S64.AND P0, PT, R2, UR6, PT", "P0 <- R2-3 UR6-7 "},
      {"IMNMX.U64 PT, PT, R10, R8, UR6, !PT, !PT", "R10-11 <- R8-9 UR6-7 "},
      {"HMMA.1688.F16 R12, R4, R2, R16", "R12-13 <- R4-5 R2 R16-17 "},
      {"HMMA.1688.F32.TF32 R12, R4, R2, RZ", "R12-15 <- R4-7 R2-3 "},
      {"HMMA.SP.16832.F32 R12, R4, R8, R16, R0, 0x0", "R12-15 <- R4-7 R8-11 R16-19 R0 "},
      {"IMMA.8816.S8.S8 R2, R0.ROW, R1.COL, R4", "R2-3 <- R0 R1 R4-5 "},
      {"DMMA.16x8x8 R8, R16, R4, R8", "R8-15 <- R16-23 R4-7 R8-15 "},
      {"HGMMA.64x128x16.F32 R24, gdesc[UR8], R24, gsb0", "R24-87 <- UR8-11 R24-87 "},
      {"HGMMA.64x32x16.F16 R24, R32, gdesc[UR4], R24", "R24-31 <- R32-35 UR4-7 R24-31 "},
      {"UTMALDG.2D [UR8], [UR4]", "<- UR8-11 UR4-5 "},
      {"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R14+URZ], R13", "P0 <- R14 R13 "},
      {"@P0 BRA P1, 0x0", "<- P0 P1 "},
      {"BSSY B1, 0x0", "B1 <- "},
      {"RET.REL.NODEC R2 0x0", "<- R2-3 "},
      {"LDS.128 R253, [RZ]", "R253-254 <- "},
  }));
  const Effects effects = effects_of(instruction_from(text));
  INFO(text);
  CHECK(spelled(effects.writes) + "<- " + spelled(effects.reads) == expected);
}

// As the reuse bits of compiled code number them.
TEST_CASE("A source's slot follows its opcode as well as its position") {
  CHECK(slots_of("FFMA R0, R1, R2, R3") == "ABC");
  CHECK(slots_of("FFMA R0, R1, R2, 0.5") == "AB");
  CHECK(slots_of("FFMA R0, R1, UR4, R3") == "AC");
  CHECK(slots_of("FMUL R0, R1, R2") == "AB");
  CHECK(slots_of("FADD R0, R1, R2") == "AC");
  CHECK(slots_of("DADD R0, R2, R4") == "AC");
  CHECK(slots_of("MOV R0, R1") == "B");
  CHECK(slots_of("IADD3 R0, P0, RZ, R2, R3") == "BC");
}

TEST_CASE("A memory instruction's modifiers give the bytes that a lane moves") {
  CHECK(access_bytes(instruction_from("LDG.E.U8 R0, [R2.64]")) == 1);
  CHECK(access_bytes(instruction_from("LDS R0, [R2]")) == 4);
  CHECK(access_bytes(instruction_from("REDG.E.ADD.F64.RN [R2.64], R4")) == 8);
  CHECK(access_bytes(instruction_from("LDGSTS.E.LTC128B.128 [R1], [R2.64]")) == 16);
  CHECK(access_bytes(instruction_from("LDSM.16.M88.2 R0, [R2]")) == 8);
}

}  // namespace
}  // namespace smsp
