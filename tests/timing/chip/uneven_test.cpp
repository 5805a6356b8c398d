// Blocks that differ from their neighbours. Each time in microseconds was measured on an H100.
#include "timing/chip/launches.hpp"

namespace smsp {
namespace {

const arg::Pointer kAnywhere;

TEST_CASE("One of two blocks has bank conflicts, and sets the time", "[long]") {
  const auto with_conflicts_from = [](std::int64_t block) {
    return microseconds_of(hard_launch("conflicts_from", 2, 1024, {kAnywhere, block, 50}));
  };
  CHECK(with_conflicts_from(1) == Approx(415.0).epsilon(0.05));
  CHECK(with_conflicts_from(2) < 20);
}

TEST_CASE("One long block among 20,000 is found", "[long]") {
  CHECK(microseconds_of(hard_launch("one_heavy", 20'000, 128, {kAnywhere, 7777, 100, 1'000'000})) ==
        Approx(3548.9).epsilon(0.05));
}

TEST_CASE("One long row of a sparse matrix takes as long as it does alone", "[long]") {
  constexpr int kLongRow = 200'000;
  const auto with_rows = [](int rows) {
    std::vector<int> offsets = {0};
    for (int row = 0; row < rows; ++row) offsets.push_back(offsets.back() + (row == rows / 3 ? kLongRow : 128));
    const std::string bytes(reinterpret_cast<const char*>(offsets.data()), offsets.size() * sizeof(int));
    const arg::Pointer table{std::make_shared<const arg::Buffer>(arg::Buffer{.content = bytes})};
    return microseconds_of(cold(hard_launch("row_sums", rows, 128, {table, kAnywhere, kAnywhere})));
  };
  CHECK(with_rows(10'000) == Approx(with_rows(1)).epsilon(0.1));
}

}  // namespace
}  // namespace smsp
