// Known data stays known where cp.async or TMA takes it to shared memory.
#include <numeric>

#include "exec/launched.hpp"

namespace smsp {
namespace {

/// 100, 101, 102 and so on.
Content counting(std::size_t words) {
  std::vector<std::uint32_t> numbers(words);
  std::iota(numbers.begin(), numbers.end(), 100);
  return std::make_shared<const std::string>(reinterpret_cast<const char*>(numbers.data()), 4 * words);
}

Argument counting_buffer() {
  Argument argument = buffer(256);
  argument.content = counting(64);
  return argument;
}

/// Shows the words at those addresses of shared memory.
std::string sleeps_for(std::initializer_list<int> addresses) {
  std::string code;
  for (const int address : addresses) code += fmt::format("LDS R8, [{:#x}]\nNANOSLEEP R8\n", address);
  return code + "EXIT\n";
}

/// One thread starts a copy of `bytes` to 0x400 with the mbarrier at 0xc00, and waits for it.
std::string with_mbarrier(int bytes, const std::string& copy) {
  return fmt::format(R"(UMOV UR8, 0x400
UMOV UR9, 0xc00
UMOV UR12, 0x1ffffe
UMOV UR13, 0x7ffff800
SYNCS.EXCH.64 URZ, [UR9], UR12
MOV R0, {:#x}
SYNCS.ARRIVE.TRANS64 RZ, [UR9], R0
{}
.L_wait:
SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR9], RZ
@!P0 BRA `(.L_wait)
)",
                     bytes, copy);
}

Launch one_thread(Argument argument) { return {.grid = Dim3{}, .block = {1}, .arguments = {std::move(argument)}}; }

}  // namespace

TEST_CASE("cp.async brings its source's content to shared memory, and zeros for what it does not read") {
  const std::string copies = R"(LDC.64 R2, c[0x0][0x210]
MOV R0, 0x400
ISETP.NE.AND P0, PT, RZ, RZ, PT
LDGSTS.E.128 [R0], [R2.64+0x10]
LDGSTS.E [R0+0x10], [R2.64], P0
LDGSTS.E.128.ZFILL [R0+0x20], [R2.64+0x8]
)";
  CHECK(Launched(copies + sleeps_for({0x400, 0x40c, 0x410, 0x424, 0x428}), one_thread(counting_buffer())).sleeps() ==
        "104@1 107@1 0@1 101@1 0@1");
}

TEST_CASE("A bulk copy brings its source's content to shared memory") {
  const std::string copy = with_mbarrier(32, "ULDC.64 UR4, c[0x0][0x210]\nUMOV UR6, 0x2\nUBLKCP.S.G [UR8], [UR4], UR6");
  CHECK(Launched(copy + sleeps_for({0x400, 0x41c}), one_thread(counting_buffer())).sleeps() == "100@1 107@1");
}

TEST_CASE("A tensor copy brings its box swizzled, with zeros outside the tensor") {
  TensorMap map{.rank = 2, .type = 2, .swizzle = 3, .dimensions = {32, 3, 1, 1, 1}, .strides = {0, 128}};
  map.box = {32, 4, 1, 1, 1};
  const Argument tensor{.kind = Argument::Kind::tensor_map,
                        .bytes = TensorMap::kBytes,
                        .alignment = 64,
                        .buffer_bytes = 384,
                        .content = counting(96),
                        .map = map};
  const std::string copy = with_mbarrier(512, R"(ULDC.64 UR4, c[0x0][0x198]
UIADD3 UR4, UR4, 0x30, URZ
UMOV UR10, 0x0
UMOV UR11, 0x1
UTMALDG.2D [UR8], [UR4])");
  // The box starts at the tensor's second row. Its own second row has its first two pieces of 16 bytes swapped.
  const Launched launched(copy + sleeps_for({0x400, 0x480, 0x490, 0x500}), one_thread(tensor));
  CHECK(launched.sleeps() == "132@1 168@1 164@1 0@1");
  CHECK(launched.assumptions().empty());
}

}  // namespace smsp
