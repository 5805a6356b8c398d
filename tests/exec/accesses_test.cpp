#include "exec/launched.hpp"

namespace smsp {
namespace {

/// R0 is `stride` bytes for each lane, and R2 that far into the first argument.
std::string strided(int stride) {
  return fmt::format(R"(
    S2R R1, SR_TID.X
    IMAD R0, R1, {0}, RZ
    LDC.64 R2, c[0x0][0x210]
    IMAD.WIDE.U32 R2, R1, {0}, R2
)",
                     stride);
}

Step first_access(const std::string& sass, std::string_view opcode) {
  return Launched(sass + "\nEXIT", one_warp({buffer()})).at(opcode).at(0);
}

/// A hexadecimal digit for each line: its sectors.
std::string sectors_of(const Step& step) {
  std::string text;
  for (const LineAccess& line : step.touched()) text += fmt::format("{:x}", std::uint64_t{line.sectors});
  return text;
}

TEST_CASE("Lanes conflict on one bank unless they read the same word") {
  const auto [stride, wavefronts] = GENERATE(table<int, int>({{0, 1}, {4, 1}, {8, 2}, {128, 32}, {132, 1}}));
  const Step load = first_access(strided(stride) + "LDS R4, [R0]", "LDS");
  CHECK(load.details.wavefronts == wavefronts);
  CHECK(load.details.ideal_wavefronts == 1);
}

TEST_CASE("The passes that a wide access needs in any case are no conflict") {
  const Step dense = first_access(strided(16) + "STS.128 [R0], R4", "STS");
  CHECK(dense.details.wavefronts == 4);
  CHECK(dense.details.ideal_wavefronts == 4);
  const Step rows = first_access(strided(128) + "LDSM.16.M88.2 R4, [R0]", "LDSM");
  CHECK(rows.details.wavefronts == 16);
  CHECK(rows.details.ideal_wavefronts == 2);
}

TEST_CASE("A global access wants the sectors that its lanes touch") {
  const auto sectors = [](int stride, const std::string& load) {
    return sectors_of(first_access(strided(stride) + load, "LDG"));
  };
  CHECK(sectors(0, "LDG.E R4, [R2.64]") == "1");
  CHECK(sectors(4, "LDG.E R4, [R2.64]") == "f");
  CHECK(sectors(4, "LDG.E R4, [R2.64+0x4]") == "f1");
  CHECK(sectors(1, "LDG.E.U8 R4, [R2.64+0x20]") == "2");
  CHECK(sectors(16, "LDG.E.128 R4, [R2.64]") == "ffff");
  CHECK(sectors(64, "LDG.E R4, [R2.64]") == std::string(16, '5'));
  CHECK(sectors(4, "ISETP.LT.AND P0, PT, R1, 0x9, PT\n@P0 LDG.E R4, [R2.64]") == "3");
  CHECK(sectors(4, "@!PT LDG.E R4, [R2.64]").empty());
}

TEST_CASE("Lanes that come back to a line add to it") {
  const std::string alternate = "LOP3.LUT R5, R1, 0x1, RZ, 0xc0, !PT\nIMAD.WIDE.U32 R2, R5, 0x1000, R2\n";
  CHECK(sectors_of(first_access(strided(4) + alternate + "LDG.E R4, [R2.64]", "LDG")) == "ff");
}

TEST_CASE("An access that moves on in a loop gets the lines and sectors of each turn") {
  const auto loads = Launched(strided(4) + R"(
         MOV R5, RZ
    top: LDG.E R4, [R2.64]
         IADD3 R2, R2, 0xc0, RZ
         IADD3 R5, R5, 0x1, RZ
         ISETP.LT.AND P0, PT, R5, 0x3, PT
         @P0 BRA top
         EXIT)",
                              one_warp({buffer()}))
                         .at("LDG");
  REQUIRE(loads.size() == 3);
  CHECK(sectors_of(loads[0]) + " " + sectors_of(loads[1]) + " " + sectors_of(loads[2]) == "f c3 f");
  CHECK(loads[1].lines[0].line - loads[0].lines[0].line == 1);
  CHECK(loads[2].lines[0].line - loads[0].lines[0].line == 3);
}

TEST_CASE("Local memory is interleaved by lane, and each warp has its own") {
  const Launched launched("MOV R1, c[0x0][0x28]\nSTL [R1+-0x8], RZ\nEXIT", {.block = {64}});
  const Step first = launched.at("STL", 0, 0).at(0);
  CHECK(sectors_of(first) == "f");
  CHECK_FALSE(first.lines[0] == launched.at("STL", 0, 1).at(0).lines[0]);
}

TEST_CASE("A generic address goes to shared memory if it lies in that window") {
  CHECK_FALSE(first_access(strided(8) + "LD.E R4, [R2.64]", "LD").details.in_shared_window);
  const Step shared = first_access(strided(8) + "S2R R1, SR_SWINHI\nLD.E R4, [R0.64]", "LD");
  CHECK(shared.details.in_shared_window);
  CHECK(shared.details.wavefronts == 2);
}

TEST_CASE("cp.async has the sectors that it reads and the wavefronts that it writes") {
  const Step copy = first_access(strided(4) + "IMAD R0, R1, 0x80, RZ\nLDGSTS.E [R0], [R2.64]", "LDGSTS");
  CHECK(sectors_of(copy) == "f");
  CHECK(copy.details.wavefronts == 32);
}

TEST_CASE("A constant load takes a turn for each address") {
  CHECK(first_access("S2R R1, SR_TID.X\nLOP3.LUT R0, R1, 0xc, RZ, 0xc0, !PT\nLDC R4, c[0x3][R0]", "LDC")
            .details.wavefronts == 4);
}

}  // namespace
}  // namespace smsp
