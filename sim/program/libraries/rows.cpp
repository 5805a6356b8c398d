#include "program/libraries/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace smsp::libraries {
namespace {

struct Dimension {
  std::int64_t size = 1;
  std::array<std::int64_t, 4> strides{};
};

std::vector<std::size_t> innermost_first(const Sizes& strides) {
  std::vector<std::size_t> order(strides.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t dimension) { return std::abs(strides[dimension]); });
  return order;
}

/// Innermost first. Those that continue each other in every tensor become one.
std::vector<Dimension> joined(const Sizes& sizes, const std::vector<Sizes>& strides) {
  std::vector<Dimension> dimensions;
  for (const std::size_t index : innermost_first(strides.front())) {
    if (sizes[index] == 1) continue;
    Dimension next{sizes[index]};
    bool continues = !dimensions.empty();
    for (std::size_t tensor = 0; tensor < strides.size(); ++tensor) {
      next.strides[tensor] = strides[tensor][index];
      continues = continues && next.strides[tensor] == dimensions.back().strides[tensor] * dimensions.back().size;
    }
    if (continues) {
      dimensions.back().size *= next.size;
    } else {
      dimensions.push_back(next);
    }
  }
  if (dimensions.empty()) dimensions.emplace_back();
  return dimensions;
}

}  // namespace

void for_each_row(const Sizes& sizes, const std::vector<Sizes>& strides, Cores cores,
                  const std::function<void(const Row&)>& take) {
  constexpr std::int64_t kElementsOfTask = 1 << 17;
  if (count_of(sizes) == 0) return;
  const std::vector<Dimension> dimensions = joined(sizes, strides);
  const Dimension& inner = dimensions.front();
  const std::int64_t cuts = (inner.size + Row::kLongest - 1) / Row::kLongest;
  const std::int64_t rows = count_of(sizes) / inner.size * cuts;
  const std::int64_t share = cores == Cores::all ? kElementsOfTask / std::min(inner.size, Row::kLongest) : rows;

  for_each_index((rows + share - 1) / share, [&](std::size_t task) {
    const auto first = static_cast<std::int64_t>(task) * share;
    for (std::int64_t number = first; number < std::min(first + share, rows); ++number) {
      const std::int64_t skipped = number % cuts * Row::kLongest;
      Row row{std::min(inner.size - skipped, Row::kLongest)};
      for (std::size_t tensor = 0; tensor < strides.size(); ++tensor)
        row.runs[tensor] = {skipped * inner.strides[tensor], inner.strides[tensor]};
      std::int64_t rest = number / cuts;
      for (auto outer = dimensions.begin() + 1; outer != dimensions.end(); rest /= outer->size, ++outer) {
        for (std::size_t tensor = 0; tensor < strides.size(); ++tensor)
          row.runs[tensor].start += rest % outer->size * outer->strides[tensor];
      }
      take(row);
    }
  });
}

std::int64_t count_of(const Sizes& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies());
}

Sizes packed_strides(const Sizes& sizes) { return packed_strides(sizes, Sizes(sizes.size())); }

Sizes packed_strides(const Sizes& sizes, const Sizes& like) {
  Sizes strides(sizes.size());
  std::int64_t stride = 1;
  for (const std::size_t dimension : innermost_first(like)) {
    strides[dimension] = stride;
    stride *= sizes[dimension];
  }
  return strides;
}

Sizes repeated_strides(const Sizes& sizes, const Sizes& strides, const Sizes& larger) {
  Sizes repeated(larger.size());
  if (count_of(sizes) == 1) return repeated;
  const auto fits = [](std::int64_t size, std::int64_t other) { return size == 1 || size == other; };
  if (!std::ranges::equal(sizes, larger, fits)) {
    throw InputError(fmt::format("a library's call has tensors of {} and {} elements, which do not go together",
                                 fmt::join(sizes, "x"), fmt::join(larger, "x")));
  }
  for (std::size_t index = 0; index < sizes.size(); ++index) repeated[index] = sizes[index] > 1 ? strides[index] : 0;
  return repeated;
}

}  // namespace smsp::libraries
