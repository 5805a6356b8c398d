// Which launches count as the same when a program is timed.
#include "program/record/identity.hpp"

#include <cstring>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"

namespace {

/// One kernel on an H100, whose launches have four blocks and 512 bytes of parameters.
class KnownLaunches {
 public:
  explicit KnownLaunches(const std::string& code)
      : kernel_{.code = std::make_shared<const smsp::CompiledKernel>(
                    smsp::read_text(code, "k.sass", {.form = "listing"}).kernels.front().program, arch_)} {}

  /// The words are the first parameters, and all later bytes are `junk`.
  smsp::record::Identity identity(const std::vector<std::uint32_t>& words, char junk = 0) {
    std::string bytes(512, junk);
    std::memcpy(bytes.data(), words.data(), words.size() * sizeof words.front());
    const smsp::Argument area{.kind = smsp::Argument::Kind::parameter_area,
                              .bytes = 512,
                              .content = std::make_shared<const std::string>(bytes)};
    const smsp::Launch launch{
        .grid = smsp::Dim3{4}, .block = {32}, .arguments = {area}, .buffers = {{0x10000, 0x10000}}};
    return identities_.of(smsp::record::KernelWork{"k", &kernel_, launch});
  }
  std::string kind(const std::vector<std::uint32_t>& words, char junk = 0) { return identity(words, junk).kind; }

 private:
  smsp::Arch arch_ = smsp::load_arch("h100");
  smsp::device::Kernel kernel_;
  smsp::record::Identities identities_{arch_, "h100"};
};

}  // namespace

TEST_CASE("Only the parameters that a branch reads on a launch's own way tell it apart") {
  KnownLaunches launches(R"(LDC R0, c[0x0][0x210]
LDC R2, c[0x0][0x218]
ISETP.NE.AND P0, PT, R0, RZ, PT
FMUL R3, R2, R2
@P0 EXIT
LDC R1, c[0x0][0x214]
ISETP.NE.AND P0, PT, R1, RZ, PT
@P0 EXIT
NOP
EXIT
)");
  CHECK(launches.kind({1, 5, 7}) == launches.kind({1, 6, 8}, 'x'));
  CHECK(launches.kind({0, 5, 7}) != launches.kind({1, 5, 7}));
  CHECK(launches.kind({0, 5, 7}) == launches.kind({0, 5, 8}));
  CHECK(launches.kind({0, 5, 7}) != launches.kind({0, 0, 7}));
}

TEST_CASE("A counter that a branch reads only for its lowest bits stops telling launches apart, and a bound does not") {
  KnownLaunches launches(R"(LDC R0, c[0x0][0x210]
LDC R1, c[0x0][0x214]
S2R R2, SR_CTAID.X
LOP3.LUT P0, RZ, R0, 0x3, RZ, 0xc0, !PT
@P0 EXIT
ISETP.GE.AND P0, PT, R2, R1, PT
@P0 EXIT
NOP
EXIT
)");
  launches.kind({4, 1});
  const std::string second = launches.kind({8, 1});
  CHECK(launches.kind({12, 1}) == second);
  CHECK(launches.kind({13, 1}) != second);
  // The first, the middle and the last block do the same with both bounds.
  CHECK(launches.kind({12, 2}) != second);
}

TEST_CASE("Of a table among the parameters, the entry of every block tells a launch apart, and no other") {
  KnownLaunches launches(R"(S2R R0, SR_CTAID.X
SHF.L.U32 R0, R0, 0x2, RZ
LDC R1, c[0x0][R0+0x210]
ISETP.NE.AND P0, PT, R1, RZ, PT
@P0 EXIT
NOP
EXIT
)");
  CHECK(launches.kind({1, 1, 1, 1}) == launches.kind({1, 1, 1, 1}, 'x'));
  CHECK(launches.kind({1, 1, 1, 1}) != launches.kind({1, 0, 1, 1}));
}

TEST_CASE("Launches are of one kind if only the places of their arrays differ, and not their alignment or sharing") {
  KnownLaunches launches(R"(LDC.64 R2, c[0x0][0x210]
LDC.64 R4, c[0x0][0x218]
LDG.E R0, [R2.64]
STG.E [R4.64], R0
EXIT
)");
  const smsp::record::Identity usual = launches.identity({0x11000, 0, 0x12000, 0});
  CHECK(launches.identity({0x14000, 0, 0x18000, 0}).kind == usual.kind);
  CHECK(launches.identity({0x14000, 0, 0x18000, 0}).hash != usual.hash);
  CHECK(launches.kind({0x11004, 0, 0x12000, 0}) != usual.kind);
  CHECK(launches.kind({0x11000, 0, 0x11000, 0}) != usual.kind);
}
