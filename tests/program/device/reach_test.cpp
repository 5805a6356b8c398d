// What a kernel's code shows of the pointers that it writes through, and of the data that decides its time.
#include "program/device/reach.hpp"

#include <algorithm>
#include <set>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"

namespace {

using namespace smsp::device;
/// "0" is the first parameter, "0*" a pointer that was loaded through it, and "0**" one at any depth.
using Names = std::set<std::string>;

struct Traced {
  /// R2, R4 and R8 start as the first three parameters.
  explicit Traced(const std::string& code) {
    const std::string text =
        "LDC.64 R2, c[0x0][0x210]\nLDC.64 R4, c[0x0][0x218]\nLDC.64 R8, c[0x0][0x220]\n" + code + "\nEXIT\n";
    static const smsp::Arch kArch = smsp::load_arch("h100");
    reach = reach_of({smsp::read_text(text, "k.sass", {.form = "listing"}).kernels.front().program, kArch});
  }

  [[nodiscard]] Names names(const Origins& origins) const {
    Names all;
    for (const Origin origin : origins) {
      const Root& root = reach.roots[origin.root];
      const std::string name = root.kind == Root::Kind::tensor_maps ? "maps" : std::to_string(root.offset / 8);
      all.insert(name + std::string(origin.loads, '*'));
    }
    return all;
  }

  [[nodiscard]] Names written() const {
    Names all;
    for (const Access& access : reach.accesses) {
      if (access.writes) all.merge(names(access.origins));
    }
    return all;
  }
  [[nodiscard]] Names deciding() const { return names(reach.deciding); }
  [[nodiscard]] Names minor() const { return names(reach.minor); }

  Reach reach;
};

}  // namespace

TEST_CASE("A store's address has the origin of its pointer, and not that of a loaded index or of its data") {
  CHECK(Traced("LDG.E R0, [R2.64]").written().empty());
  CHECK(Traced("LDG.E R0, [R2.64]\nIMAD.WIDE R6, R0, 0x4, R4\nSTG.E [R6.64], R2").written() == Names{"1"});
  CHECK(Traced("LDG.E.64 R10, [R2.64]\nLEA R6, P0, R10, R4, 0x2\nLEA.HI.X R7, R10, R5, R11, 0x2, P0\nSTG.E [R6.64], R0")
            .written() == Names{"1"});
  CHECK(Traced("REDG.E.ADD [R2.64], R0").written() == Names{"0"});
  CHECK(Traced("STS [R2], R0").written().empty());
}

TEST_CASE("A register that is written anew loses its origin, unless the write may be skipped") {
  CHECK(Traced("MOV R2, R4\nMOV R3, R5\nSTG.E [R2.64], R0").written() == Names{"1"});
  CHECK(Traced("@P0 MOV R2, R4\n@P0 MOV R3, R5\nSTG.E [R2.64], R0").written() == Names{"0", "1"});
}

TEST_CASE("Origins follow branches forward and around loops") {
  CHECK(Traced("@P0 BRA `(.L_1)\nMOV R2, R4\nMOV R3, R5\n.L_1:\nSTG.E [R2.64], R0").written() == Names{"0", "1"});
  CHECK(Traced(".L_1:\nSTG.E [R2.64], R0\nMOV R2, R4\nMOV R3, R5\n@P0 BRA `(.L_1)").written() == Names{"0", "1"});
}

TEST_CASE("A pointer keeps its origin through a spill, shared memory and a function, and through tables at any depth") {
  CHECK(Traced("STL.64 [R1], R4\nSTL.64 [R1+0x8], R2\nLDL.64 R6, [R1]\nSTG.E [R6.64], R0").written() == Names{"1"});
  CHECK(Traced("STL.64 [R12], R4\nLDL.64 R6, [R1]\nSTG.E [R6.64], R0").written() == Names{"1"});
  CHECK(Traced("STS.64 [R0], R4\nLDS.64 R6, [R1]\nSTG.E [R6.64], R0").written() == Names{"1"});
  CHECK(Traced("CALL.REL.NOINC `(f)\nSTG.E [R6.64], R0\nEXIT\nf:\nMOV R6, R8\nMOV R7, R9\nRET.REL.NODEC R20 0x0")
            .written() == Names{"2"});
  CHECK(Traced("LDG.E.64 R6, [R2.64]\nSTG.E [R6.64], R0").written() == Names{"0*"});
  CHECK(Traced("LDG.E R6, [R2.64]\nLDG.E R7, [R2.64+0x4]\nSTG.E [R6.64], R0").written() == Names{"0*"});
  CHECK(Traced("LDGSTS.E.64 [R0], [R2.64]\nLDS.64 R6, [R0]\nSTG.E [R6.64], R0").written() == Names{"0*"});
  CHECK(Traced(".L_1:\nLDG.E.64 R2, [R2.64]\n@P0 BRA `(.L_1)\nSTG.E [R2.64], R0").written() == Names{"0*", "0**"});
}

TEST_CASE("A function's result has nothing of what its register held before, unless the call may be skipped") {
  const std::string rest = " `(f)\nSTG.E [R2.64], R0\nEXIT\nf:\nMOV R2, R8\nMOV R3, R9\nRET.REL.NODEC R20 0x0";
  CHECK(Traced("CALL.REL.NOINC" + rest).written() == Names{"2"});
  CHECK(Traced("@P0 CALL.REL.NOINC" + rest).written() == Names{"0", "2"});
}

TEST_CASE("An assertion reads its three texts, and printf also whatever is on the stack") {
  const auto reads_loaded = [](const std::string& code) {
    const Traced traced("LDG.E.64 R20, [R2.64]\n" + code);
    return std::ranges::any_of(traced.reach.accesses,
                               [&](const Access& access) { return traced.names(access.origins).contains("0*"); });
  };
  CHECK(reads_loaded("MOV R11, R21\nCALL.ABS.NOINC `(__assertfail)"));
  CHECK_FALSE(reads_loaded("MOV R9, R21\nSTL.64 [R1], R20\nCALL.ABS.NOINC `(__assertfail)"));
  CHECK(reads_loaded("STL.64 [R1], R20\nCALL.ABS.NOINC `(vprintf)"));
}

TEST_CASE("A bulk copy is a store only toward global memory") {
  const std::string pointer = "ULDC.64 UR4, c[0x0][0x218]\n";
  CHECK(Traced(pointer + "UBLKCP.G.S [UR4], [UR6], UR7").written() == Names{"1"});
  CHECK(Traced(pointer + "UBLKCP.S.G [UR6], [UR4], UR8").written().empty());
  CHECK(Traced("UTMASTG.2D [UR8], [UR4]").written() == Names{"maps"});
  CHECK(Traced(pointer + "UTMASTG.2D [UR8], [UR4]").written() == Names{"1*"});
}

TEST_CASE("A call through a pointer may touch anything") {
  CHECK(Traced("LDG.E.64 R6, [R2.64]\nCALL.ABS.NOINC R6").reach.writes_anywhere);
  CHECK_FALSE(Traced("CALL.ABS.NOINC `(vprintf)").reach.writes_anywhere);
  CHECK(Traced("SUST.D.BA.2D.STRONG.SM.TRAP [R2], R4, UR4, 0x0").reach.writes_surfaces);
  CHECK_FALSE(Traced("SULD.D.BA.2D.STRONG.SM.TRAP R4, [R2], UR4, 0x0").reach.writes_surfaces);
  CHECK(Traced("CALL.ABS.NOINC `(vprintf)").reach.prints);
}

TEST_CASE("Data decides the time through a trip count, an early exit or an address, and not through a result") {
  const std::string load = "LDG.E R0, [R2.64]\nLDG.E R10, [R4.64]\n";
  const std::string test = load + "ISETP.GE.AND P0, PT, R11, R0, PT\n";
  CHECK(Traced(load + "STG.E [R8.64], R0").deciding().empty());
  CHECK(Traced(".L_1:\n" + test + "@P0 BRA `(.L_1)\nSTG.E [R8.64], R10").deciding() == Names{"0"});
  CHECK(Traced(test + "@P0 EXIT\nSTG.E [R8.64], R10").deciding() == Names{"0"});
  CHECK(Traced(test + "@P0 STG.E [R8.64], R10").deciding() == Names{"0"});
  CHECK(Traced(load + "IMAD.WIDE R6, R10, 0x4, R8\nSTG.E [R6.64], R0").deciding() == Names{"1"});
  CHECK(Traced(load + "LDS R6, [R10]").deciding() == Names{"1"});
}

TEST_CASE("Data that chooses a place in shared memory steers whoever reads the counts there") {
  const std::string read = "LDS R10, [R11]\nISETP.EQ.AND P0, PT, R10, RZ, PT\n@P0 EXIT\nSTG.E [R4.64], R10";
  CHECK(Traced("LDG.E R0, [R2.64]\nSTS [R0], R12\n" + read).reach.is_steered_by_data);
  CHECK(Traced("ATOMS.ADD RZ, [R0], R12\n" + read).reach.is_steered_by_data);
  CHECK_FALSE(Traced("STS [R0], R12\n" + read).reach.is_steered_by_data);
}

TEST_CASE("A short branch around arithmetic is minor, unless what it chooses becomes an address") {
  const std::string branch =
      "LDG.E R0, [R2.64]\nFSETP.GT.AND P0, PT, R0, RZ, PT\n@P0 BRA `(.L_1)\nMOV R10, 0x4\n.L_1:\n";
  const Traced result(branch + "STG.E [R4.64], R10");
  CHECK(result.deciding().empty());
  CHECK(result.minor() == Names{"0"});
  CHECK_FALSE(result.reach.is_steered_by_data);
  CHECK(Traced(branch + "IMAD.WIDE R6, R10, 0x4, R4\nSTG.E [R6.64], R0").deciding() == Names{"0"});
}
