// How the room for large contents is shared among kernels.
#include "program/record/content_shares.hpp"

#include "catch.hpp"

namespace smsp::record {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

TEST_CASE("A kernel has all the contents that it wants until 256 MiB are used") {
  ContentShares shares;
  CHECK(shares.grants("step", 0, 64 * kMiB, 0));
  CHECK(shares.grants("step", 64 * kMiB, 64 * kMiB, 256 * kMiB));
  CHECK_FALSE(shares.grants("step", 128 * kMiB, 2 * kMiB, 256 * kMiB + 1));
}

TEST_CASE("When room is short, each kernel has a sixteenth of what is left for large contents") {
  ContentShares shares;
  constexpr std::uint64_t kUsed = kMostLargeContentBytes - 512 * kMiB;
  CHECK_FALSE(shares.grants("gather", 0, 32 * kMiB + 1, kUsed));
  CHECK(shares.grants("gather", 0, 32 * kMiB, kUsed));
  CHECK_FALSE(shares.grants("gather", 32 * kMiB, kMiB + 1, kUsed));
  CHECK(shares.grants("gather", 32 * kMiB, kMiB, kUsed));
  CHECK(shares.grants("scatter", 64 * kMiB, 32 * kMiB, kUsed));
  SECTION("and may have the same buffer again") { CHECK(shares.grants("gather", 0, 32 * kMiB, kMostContentBytes)); }
}

}  // namespace
}  // namespace smsp::record
