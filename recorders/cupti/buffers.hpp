// Finds the buffers that a launch points to, and chooses those whose content is copied.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "common/launch.hpp"
#include "cupti/libraries.hpp"
#include "program/record/pointers.hpp"

namespace smsp::record {

struct FoundBuffer {
  Buffer buffer;
  std::uint64_t wanted_bytes = 0;  ///< of its content, from its start
  bool may_hold_indices = false;
};

struct ContentLimits {
  std::uint64_t bytes = 0;           ///< of any buffer
  std::uint64_t steering_bytes = 0;  ///< of one that may feed a branch or an address
  AddressOrigins steering;           ///< which do
  bool is_library_call = false;      ///< then only its buffers can tell where its arrays start
};

/// An allocation is one buffer. But PyTorch deals its tensors out of pools, which the driver sees as one allocation. So
/// each pointer starts a buffer in an allocation of 2 MiB, in an expandable segment, and where a large one may steer.
/// The launch gets the `further` pointers from elsewhere than its parameters, and all of them may steer.
std::vector<FoundBuffer> find_buffers(const Driver& driver, std::string_view parameters,
                                      const std::set<std::uint64_t>& further, const ContentLimits& limits);

}  // namespace smsp::record
