// What a sweep can vary: values of the architecture, a launch's kernel, arguments, grid and block, and a loop's warps.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "study/options/query.hpp"

namespace smsp {

inline constexpr std::string_view kWarpsKey = "warps";

struct SweepAxis {
  std::string key;
  std::vector<std::string> labels;
  std::function<void(Query&, std::size_t value)> apply;
};

/// Their keys, in order, are those of the settings, kernel, arg0 and so on, grid, block and kWarpsKey. Throws
/// InputError.
std::vector<SweepAxis> axes_of(const SweepQuery& query);

/// The query of one point. Points count through every combination, with the last axis changing fastest.
Query query_at(const SweepQuery& query, const std::vector<SweepAxis>& axes, std::size_t point);

/// Which value of each axis that point has.
std::vector<std::size_t> values_at(const std::vector<SweepAxis>& axes, std::size_t point);

}  // namespace smsp
