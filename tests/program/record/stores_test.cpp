// Which pointers a kernel may write through.
#include "program/record/stores.hpp"

#include "catch.hpp"
#include "sass/input/read.hpp"

namespace {

using smsp::record::Slot;
using Addresses = std::set<std::set<Slot>>;

constexpr Slot kFirst{0, 0};
constexpr Slot kSecond{0, 8};

/// R2 and R4 start as the first two parameters.
Addresses stores_in(const std::string& code) {
  const std::string text = "LDC.64 R2, c[0x0][0x210]\nLDC.64 R4, c[0x0][0x218]\n" + code + "\nEXIT\n";
  return smsp::record::trace_stores(smsp::read_text(text, "k.sass", {.form = "listing"}).kernels.front().program, 0x210)
      .addresses;
}

}  // namespace

TEST_CASE("A store's address has the origin of its pointer, and not that of a loaded index or of its data") {
  CHECK(stores_in("LDG.E R0, [R2.64]").empty());
  CHECK(stores_in("LDG.E R0, [R2.64]\nIMAD.WIDE R6, R0, 0x4, R4\nSTG.E [R6.64], R2") == Addresses{{kSecond}});
  CHECK(stores_in("REDG.E.ADD [R2.64], R0") == Addresses{{kFirst}});
  CHECK(stores_in("STS [R2], R0").empty());
}

TEST_CASE("A register that is written anew loses its origin, unless the write may be skipped") {
  CHECK(stores_in("MOV R2, R4\nSTG.E [R2.64], R0") == Addresses{{kSecond}});
  CHECK(stores_in("@P0 MOV R2, R4\nSTG.E [R2.64], R0") == Addresses{{kFirst, kSecond}});
}

TEST_CASE("Origins follow branches forward and around loops") {
  CHECK(stores_in("@P0 BRA `(.L_1)\nMOV R2, R4\n.L_1:\nSTG.E [R2.64], R0") == Addresses{{kFirst, kSecond}});
  CHECK(stores_in(".L_1:\nSTG.E [R2.64], R0\nMOV R2, R4\n@P0 BRA `(.L_1)") == Addresses{{kFirst, kSecond}});
}

TEST_CASE("A pointer keeps its origin through a spill, and has none when it comes from global memory") {
  CHECK(stores_in("STL.64 [R1], R4\nLDL.64 R6, [R1]\nSTG.E [R6.64], R0") == Addresses{{kSecond}});
  CHECK(stores_in("LDG.E.64 R6, [R2.64]\nSTG.E [R6.64], R0") == Addresses{std::set<Slot>{}});
}

TEST_CASE("A bulk copy is a store only toward global memory") {
  const std::string pointer = "ULDC.64 UR4, c[0x0][0x218]\n";
  CHECK(stores_in(pointer + "UBLKCP.G.S [UR4], [UR6], UR7") == Addresses{{kSecond}});
  CHECK(stores_in(pointer + "UBLKCP.S.G [UR6], [UR4], UR8").empty());
  CHECK(stores_in("UTMASTG.2D [UR8], [UR4]") == Addresses{std::set<Slot>{}});
}
