// Which line of a set L2 replaces.
#include "timing/chip/l2_cache.hpp"

#include "arch/load.hpp"
#include "catch.hpp"
#include "timing/chip/record.hpp"

namespace smsp::grid {
namespace {

/// An L2 of one set with four ways.
class OneSet {
 public:
  L2Cache::Cost access(std::uint64_t line, L2Cache::Use use = L2Cache::Use::read) {
    return cache_.access({.line = line * kLineSampling, .sectors = 0xf, .bytes_per_sector = 32, .use = use});
  }

 private:
  L2Cache cache_{load_arch("h100", {{"memory.l2.bytes", "16384"}, {"memory.l2.halves", "1"}, {"memory.l2.ways", "4"}})};
};

TEST_CASE("A clean line is replaced once four others have been used") {
  const int others = GENERATE(3, 4);
  OneSet set;
  for (int line = 0; line <= others; ++line) set.access(line);
  CHECK(set.access(0).device_reads == (others == 4 ? 4 : 0));
}

TEST_CASE("Eviction skips a dirty line twice, and writes it back the second time") {
  const int others = GENERATE(4, 5, 6);
  OneSet set;
  int written = set.access(0, L2Cache::Use::write).device_writes;
  for (int line = 1; line <= others; ++line) written += set.access(line).device_writes;
  CHECK(written == (others >= 5 ? 4 : 0));
  CHECK(set.access(0).device_reads == (others == 6 ? 4 : 0));
}

TEST_CASE("Reading a dirty line keeps it in L2, but does not put off its write-back") {
  const int others = GENERATE(4, 5);
  OneSet set;
  int written = set.access(0, L2Cache::Use::write).device_writes;
  for (int line = 1; line <= others; ++line) {
    written += set.access(line).device_writes;
    CHECK(set.access(0).device_reads == 0);
  }
  CHECK(written == (others == 5 ? 4 : 0));
}

TEST_CASE("An array that just fits stays whole in L2 only if none of its lines strays to a random set") {
  const int percent = GENERATE(0, 20);
  L2Cache cache(load_arch("h100", {{"memory.l2.halves", "1"}, {"memory.l2.stray_percent", std::to_string(percent)}}));
  const auto misses = [&] {
    int count = 0;
    for (std::uint64_t line = 0; line < cache.capacity(); ++line)
      count += cache.access({.line = line * kLineSampling, .sectors = 1}).device_reads > 0 ? 1 : 0;
    return count;
  };
  misses();
  CHECK((misses() == 0) == (percent == 0));
}

TEST_CASE("A store at a line's home outdates the copy in the other half") {
  L2Cache cache(load_arch("h100"));
  const auto crossings = [&](std::uint8_t half, L2Cache::Use use = L2Cache::Use::read) {
    return cache.access({.sectors = 0xf, .bytes_per_sector = 32, .half = half, .use = use}).crossings;
  };
  const std::uint8_t home = crossings(0) == 0 ? 0 : 1;
  const std::uint8_t far = 1 - home;
  crossings(far);
  CHECK(crossings(far) == 0);
  crossings(home, L2Cache::Use::write);
  CHECK(crossings(far) == 4);
}

}  // namespace
}  // namespace smsp::grid
