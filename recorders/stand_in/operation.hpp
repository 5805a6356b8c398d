// What a program can put into a stream or a graph. Each holds all that it needs to be done at any later time, and any
// number of times.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <variant>

#include "common/launch.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

struct Kernel;

/// Does nothing, and so has the time at which all that it waits for has ended: an event, or a join in a graph.
struct Marker {
  bool is_event = false;      ///< one that takes times
  bool starts_graph = false;  ///< the call that launches one
};

struct KernelLaunch {
  const Kernel* kernel = nullptr;
  LaunchRecord record;
};

struct Copy {
  Rows rows;
};

struct Fill {
  Rows rows;
};

struct HostCall {
  std::function<void()> function;
};

/// A call of a closed library, in the words of its replacement.
struct LibraryCall {
  nlohmann::json call;
};

/// Managed memory moves to one side.
struct Prefetch {
  Buffer range;
  bool to_device = true;
};

/// An allocation is freed in its stream's order.
struct Release {
  std::uint64_t address = 0;
};

using Operation = std::variant<Marker, KernelLaunch, Copy, Fill, HostCall, LibraryCall, Prefetch, Release>;

}  // namespace smsp::record
