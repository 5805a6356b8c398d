#include "timing/sm/base/calendar.hpp"

#include <random>
#include <set>

#include "catch.hpp"

namespace smsp::mio {
namespace {

TEST_CASE("A calendar gives its entries by time and then by key, however far ahead they lie") {
  std::mt19937 random(Catch::rngSeed());
  Calendar calendar;
  std::multiset<Calendar::Entry> expected;
  Cycle now = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    if (expected.empty() || random() % 2 == 0) {
      const Calendar::Entry entry{now + random() % (turn % 3 == 0 ? 200 : 4), random() % 5};
      calendar.add(entry.first, entry.second);
      expected.insert(entry);
      continue;
    }
    REQUIRE(std::ranges::equal(calendar.entries(), expected));
    now = calendar.next();
    REQUIRE(Calendar::Entry(now, calendar.take()) == expected.extract(expected.begin()).value());
  }
  for (std::size_t left = expected.size(); left > 0; --left) calendar.take();
  CHECK(calendar.next() == kNever);
}

}  // namespace
}  // namespace smsp::mio
