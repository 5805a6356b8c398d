// Follows a recipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "program/libraries/recipe.hpp"

namespace smsp::libraries {

/// Where the first element of a step's tensor lies in this process, in one repeat.
using Locate = std::function<std::byte*(std::size_t step, std::int64_t repeat)>;

/// Throws InputError for steps whose sizes do not go together.
void compute(const Recipe& recipe, const Locate& locate);

}  // namespace smsp::libraries
