// How the room for large contents is shared among kernels.
#include "program/record/content_shares.hpp"

#include "catch.hpp"

namespace smsp::record {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

TEST_CASE("A kernel has all the contents that it wants up to 256 MiB") {
  ContentShares shares;
  CHECK(shares.grants({"step", 0, 64 * kMiB}, 0));
  CHECK(shares.grants({"step", 64 * kMiB, 64 * kMiB}, 192 * kMiB));
  CHECK_FALSE(shares.grants({"step", 128 * kMiB, 2 * kMiB}, 254 * kMiB + 1));
}

TEST_CASE("When room is short, a kernel that follows indices has half of what is left, and any other an eighth") {
  const bool for_indices = GENERATE(false, true);
  const std::uint64_t share = for_indices ? 64 * kMiB : 16 * kMiB;
  ContentShares shares;
  constexpr std::uint64_t kUsed = kMostLargeContentBytes - 128 * kMiB;
  CHECK_FALSE(shares.grants({"first", 0, share + 1, for_indices}, kUsed));
  CHECK(shares.grants({"first", 0, share, for_indices}, kUsed));
  CHECK_FALSE(shares.grants({"first", share, kMiB + 1, for_indices}, kUsed));
  CHECK(shares.grants({"first", share, kMiB, for_indices}, kUsed));
  CHECK(shares.grants({"second", 2 * share, share, for_indices}, kUsed));
  SECTION("and may have the same buffer again") {
    CHECK(shares.grants({"first", 0, share, for_indices}, kMostContentBytes));
  }
}

TEST_CASE("However many kernels branch on their data, half of the room stays for indices") {
  ContentShares shares;
  std::uint64_t used = 0;
  for (int kernel = 0; kernel < 1000; ++kernel)
    used += shares.grants({std::to_string(kernel), 0, 4 * kMiB}, used) ? 4 * kMiB : 0;
  CHECK(used > kMostLargeContentBytes / 3);
  CHECK(used <= kMostLargeContentBytes / 2);
  CHECK(shares.grants({"gather", 0, 64 * kMiB, true}, used));
}

}  // namespace
}  // namespace smsp::record
