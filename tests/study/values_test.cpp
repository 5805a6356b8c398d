#include "study/options/values.hpp"

#include "catch.hpp"
#include "study/options/request.hpp"

using namespace smsp;

namespace {

KernelQuery parsed(const KernelRequest& kernel) { return query_of({.kernels = {kernel}}).kernels.front(); }

Argument argument_from(const std::string& text) { return parsed({.arguments = {text}}).arguments[0]; }

}  // namespace

TEST_CASE("An argument holds its value's bits in its type's size") {
  CHECK(argument_from("i32=-1").bits == 0xffff'ffff);
  CHECK(argument_from("i8=-128").bits == 0x80);
  CHECK(argument_from("i32=0xdeadbeef").bits == 0xdead'beef);
  CHECK(argument_from("u64=18446744073709551615").bits == ~std::uint64_t{0});
  CHECK(argument_from("f32=0.5").bits == 0x3f00'0000);
  CHECK(argument_from("f64=-2").bits == 0xc000'0000'0000'0000);
  CHECK(argument_from("u16=7").bytes == 2);
  CHECK(argument_from("u16=7").alignment == 2);
}

TEST_CASE("A pointer may state its buffer, and a struct its alignment") {
  CHECK(argument_from("ptr").kind == Argument::Kind::pointer);
  CHECK_FALSE(argument_from("ptr").buffer_bytes);
  CHECK(argument_from("ptr=4096").buffer_bytes == 4096);
  CHECK(argument_from("bytes=128:64").alignment == 64);
  CHECK(argument_from("bytes=12").alignment == 4);
  CHECK(argument_from("bytes=32").alignment == 8);
}

TEST_CASE("An argument that does not fit its type is refused") {
  const std::string text = GENERATE("i8=128", "i8=-129", "u8=256", "u32=-1", "i32=1.5", "i32=", "f32=x", "int=3",
                                    "4096", "u64=18446744073709551616", "bytes=8:3", "ptr=0");
  CHECK_THROWS_AS(argument_from(text), InputError);
}

TEST_CASE("An address is hexadecimal, with or without its prefix") {
  const DataBehaviour data =
      parsed({.block = {32}, .trips = {"0x150=7"}, .taken = {"02a0=0.25"}, .access = {"90=random"}}).data;
  CHECK(data.trips.at(0x150) == 7);
  CHECK(data.share_taken.at(0x2a0) == 0.25);
  CHECK(data.access.at(0x90) == AccessPattern::random);
  CHECK_THROWS_AS(parsed({.block = {32}, .taken = {"10=nan"}}), InputError);
  CHECK_THROWS_AS(parsed({.block = {32}, .taken = {"10=1.01"}}), InputError);
}

TEST_CASE("A list mixes ranges and items, and keeps brackets whole") {
  using Items = std::vector<std::string>;
  CHECK(expand_list("--set", "1..3,8") == Items{"1", "2", "3", "8"});
  CHECK(expand_list("--set", "[alu,xu],[alu]") == Items{"[alu,xu]", "[alu]"});
  CHECK_THROWS_AS(expand_list("--set", "4..1"), InputError);
  CHECK_THROWS_AS(expand_list("--set", "1,,2"), InputError);
  CHECK_THROWS_AS(expand_list("--set", "1..99999999999"), InputError);
}
