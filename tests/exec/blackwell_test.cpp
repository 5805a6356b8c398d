// The values of the instructions that came with sm_100 and sm_120.
#include "exec/launched.hpp"

namespace smsp {
namespace {

/// What `code` leaves in R8 and R9, when R2 and R4 start pairs that hold `a` and `b`.
std::string pair_after(const std::string& code, std::uint64_t a, std::uint64_t b) {
  return Launched(".target sm_120\nLDCU.128 UR4, c[0x0][0x380]\nMOV.64 R2, UR4\nMOV.64 R4, UR6\n" + code +
                      "\nNANOSLEEP R8\nNANOSLEEP R9\nEXIT",
                  one_warp({long_word(a), long_word(b)}))
      .sleeps();
}

std::string words(int low, int high) { return fmt::format("{}@ffffffff {}@ffffffff", low, high); }

constexpr std::uint64_t kHighOne = std::uint64_t{1} << 32;

TEST_CASE("An addition of pairs carries and borrows between their words") {
  CHECK(pair_after("IADD.64 R8, R2, R4", kHighOne - 1, kHighOne + 8) == words(7, 2));
  CHECK(pair_after("IADD.64 R8, R2, -R4", 3 * kHighOne + 1, kHighOne - 4) == words(5, 2));
  CHECK(pair_after("IADD.64 R8, R2, -0x1", kHighOne + 4, 0) == words(3, 1));
  CHECK(pair_after("UIADD3.64 UR4, UPT, UPT, UR4, UR4, UR6\nMOV.64 R8, UR4", kHighOne - 1, 5) == words(3, 2));
}

TEST_CASE("A comparison of pairs goes by the high words, then by the low ones, and heeds the sign") {
  const auto [type, a, b, less] = GENERATE(table<std::string, std::uint64_t, std::uint64_t, bool>({
      {"U64", kHighOne + 1, kHighOne + 2, true},
      {"U64", kHighOne + 2, kHighOne + 2, false},
      {"S64", kHighOne - 1, kHighOne, true},
      {"S64", 0 - kHighOne, 1, true},
      {"U64", 0 - kHighOne, 1, false},
  }));
  INFO(type << ' ' << a << ' ' << b);
  const std::string select = "\nSEL.64 R8, RZ, 0x100000002, !P0";
  CHECK(pair_after("ISETP.LT." + type + ".AND P0, PT, R2, R4, PT" + select, a, b) ==
        (less ? words(2, 1) : words(0, 0)));
  CHECK(pair_after("IMNMX." + type + " PT, PT, R6, R2, R4, PT, !PT\nISETP.NE.U64.AND P0, PT, R6, R4, PT" + select, a,
                   b) == (less ? words(2, 1) : words(0, 0)));
}

}  // namespace
}  // namespace smsp
