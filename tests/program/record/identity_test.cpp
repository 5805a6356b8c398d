// Which launches count as the same when a program is timed.
#include "program/record/identity.hpp"

#include <nlohmann/json.hpp>

#include "arch/load.hpp"
#include "catch.hpp"
#include "program/record/read_parameters.hpp"
#include "sass/input/read.hpp"

TEST_CASE("Parameters that a launch does not read, by its code or by its way through that, do not tell it apart") {
  using namespace smsp;
  const Arch arch = load_arch("h100");
  const std::string text = R"(LDC.U8 R0, c[0x0][0x210]
ISETP.NE.AND P0, PT, R0, RZ, PT
@P0 EXIT
LDC R1, c[0x0][0x214]
EXIT
)";
  const device::Kernel kernel{.code = std::make_shared<const CompiledKernel>(
                                  read_text(text, "k.sass", {.form = "listing"}).kernels.front().program, arch)};
  const auto read_of = [&](char first) {
    const auto bytes = std::make_shared<const std::string>(first + std::string(511, 'x'));
    const Argument area{.kind = Argument::Kind::parameter_area, .bytes = 512, .content = bytes};
    return record::read_parameters(kernel, {.grid = Dim3{4}, .block = {32}, .arguments = {area}}, arch);
  };
  CHECK(read_of('a') == 'a' + std::string(511, '\0'));
  CHECK(read_of('\0') == std::string(4, '\0') + "xxxx" + std::string(504, '\0'));
}

TEST_CASE("Launches are of one kind if only the places of their arrays differ, and not their alignment or sharing") {
  const auto identity = [](const std::string& first, const std::string& second) {
    const nlohmann::json buffer = {{"address", 0x10000}, {"bytes", 0x10000}};
    const std::string parameters = first + "010000000000" + second + "010000000000";
    return smsp::record::identity_of(
        {{"kernel", "k"}, {"parameters", parameters}, {"buffers", nlohmann::json::array({buffer})}}, "h100");
  };
  const smsp::record::Identity usual = identity("0010", "0020");
  CHECK(identity("0040", "0080").kind == usual.kind);
  CHECK(identity("0040", "0080").hash != usual.hash);
  CHECK(identity("0410", "0020").kind != usual.kind);
  CHECK(identity("0010", "0010").kind != usual.kind);
}
