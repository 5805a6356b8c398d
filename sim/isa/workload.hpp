// What to run: programs, and how each of them is run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "isa/program.hpp"

namespace smsp {

inline constexpr int kWarpLanes = 32;

/// Instructions [begin, end) run `count` times. Repeats nest and never overlap otherwise.
struct Repeat {
  int begin = 0;
  int end = 0;
  std::uint64_t count = 1;

  bool operator==(const Repeat&) const = default;
};

/// Every warp runs the program from top to bottom `iterations` times, with warm caches. No value is computed.
/// A branch that ends the program or a repeat is taken on all turns but the last; any other falls through.
struct Script {
  int warps = 1;                      ///< on each sub-partition
  std::optional<int> sub_partitions;  ///< how many of them get warps; default: all
  std::uint64_t iterations = 1;
  std::vector<Repeat> repeats;  ///< by `begin`, outer before inner

  bool operator==(const Script&) const = default;
};

struct Argument {
  enum class Kind : std::uint8_t { scalar, pointer, opaque };

  Kind kind = Kind::scalar;
  int bytes = 4;
  int alignment = 4;
  std::uint64_t bits = 0;                     ///< a scalar's value
  std::optional<std::uint64_t> buffer_bytes;  ///< the size of what a pointer points to
};

enum class AccessPattern : std::uint8_t { coalesced, broadcast, random };

/// What the user says about branches and addresses that depend on loaded data, by instruction address.
struct DataBehaviour {
  std::map<std::uint64_t, std::uint64_t> trips;
  std::map<std::uint64_t, double> share_taken;
  std::map<std::uint64_t, AccessPattern> access;
};

/// A whole launch, whose branches and addresses are found by executing the kernel.
struct Launch {
  std::optional<Dim3> grid;  ///< default: one block for each SM
  Dim3 block;
  std::optional<int> shared_bytes;  ///< static and dynamic; default: the program's
  std::optional<int> registers;     ///< default: the program's, or else from the highest one used
  std::vector<Argument> arguments;
  DataBehaviour data;
};

struct Kernel {
  Program program;
  std::variant<Script, Launch> run;
};

/// Kernels that start together on one SM.
using Workload = std::vector<Kernel>;

}  // namespace smsp
