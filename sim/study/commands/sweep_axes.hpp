// What a sweep can vary in a launch: its kernel, its block, its grid and its arguments.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "smsp/request.hpp"

namespace smsp {

/// Each list that is not empty takes the place of the request's own value.
struct LaunchLists {
  std::vector<std::string> kernels;
  bool each_kernel = false;            ///< of the file, or all that answer to the request's `kernel`
  std::vector<std::string> blocks;     ///< "256" or "16,16"
  std::vector<std::string> grids;      ///< likewise
  std::vector<std::uint32_t> threads;  ///< if given, each point's grid is the least that has so many
};

struct SweepAxis {
  std::string key;
  std::vector<std::string> values;
  std::function<void(Request&, const std::string& value)> apply;
};

/// Their keys are kernel, block, grid, and arg0 and so on for arguments with a list. Throws InputError.
std::vector<SweepAxis> axes_of_launch(const Request& request, const LaunchLists& lists);

/// Sets the grid, unless `threads` is empty.
void cover_threads(KernelRequest& kernel, const std::vector<std::uint32_t>& threads);

/// The items of "128/256/512".
std::vector<std::string> alternatives_in(const std::string& text);

}  // namespace smsp
