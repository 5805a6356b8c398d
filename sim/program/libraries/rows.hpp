// Goes through several tensors of the same sizes together, in runs that plain loops can take.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "program/libraries/recipe.hpp"

namespace smsp::libraries {

/// In elements from a tensor's first.
struct Run {
  std::int64_t start = 0;
  std::int64_t stride = 0;
};

struct Row {
  static constexpr std::int64_t kLongest = 2048;

  std::int64_t length = 0;
  std::array<Run, 4> runs;  ///< one in each tensor
};

enum class Cores : std::uint8_t { one, all };

/// Goes in the order in which the first tensor lies. `strides` has those of each tensor.
void for_each_row(const Sizes& sizes, const std::vector<Sizes>& strides, Cores cores,
                  const std::function<void(const Row&)>& take);

std::int64_t count_of(const Sizes& sizes);

/// Strides that leave no gaps: with the last dimension innermost, or in the same order as others.
Sizes packed_strides(const Sizes& sizes);
Sizes packed_strides(const Sizes& sizes, const Sizes& like);

/// Strides that repeat a tensor to fill larger sizes. Throws InputError if they do not go together.
Sizes repeated_strides(const Sizes& sizes, const Sizes& strides, const Sizes& larger);

}  // namespace smsp::libraries
