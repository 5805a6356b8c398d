// What a recorded call of a closed library leaves in L2. The recorder sees only its pointers, and their buffers run on
// to the end of their pool. The launches around it, whose code is known, show how long most of its arrays are. The
// one that they read soonest is taken to be its result.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "program/capture/entries.hpp"
#include "program/device/span.hpp"

namespace smsp {

/// What the launch that is so many places after the call, or before it, does with the array at an address. Nothing if
/// no such launch has that pointer.
using NeighboursUse = std::function<std::optional<device::ArrayUse>(int places, std::uint64_t address)>;

/// `starts` are the addresses of the arrays of all calls. An estimated call has its true arrays already.
LibraryCall with_likely_arrays(LibraryCall call, const NeighboursUse& use_by, const std::set<std::uint64_t>& starts,
                               const Arch& arch);

}  // namespace smsp
