// How a launch that waits is cut down to what it touches.
#include "program/device/queued_launch.hpp"

#include <memory>

#include "catch.hpp"
#include "program/device/footprint.hpp"

namespace smsp::device {
namespace {

TEST_CASE("The many rows of a tile become few regions, which still leave out what lies far from them") {
  constexpr std::uint64_t kBytes = 1 << 24;
  const auto launch = std::make_shared<QueuedLaunch>();
  launch->regions.push_back(
      {.range = range_of(0, kBytes), .before = std::make_shared<Contents>(Contents::filled(kBytes, {}))});
  Footprint footprint;
  for (std::uint64_t row = 0; row < 1000; ++row) footprint.may_read += range_of(row * 1024, 64);
  footprint.may_read += range_of(kBytes - 64, 64);
  launch->narrow(footprint);

  Ranges kept;
  for (const Region& region : launch->regions) kept += region.range;
  CHECK(launch->regions.size() < 20);
  CHECK(contains(kept, footprint.may_read));
  CHECK_FALSE(contains(kept, kBytes / 2));
}

}  // namespace
}  // namespace smsp::device
