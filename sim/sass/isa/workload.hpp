// What to run: programs, and how each of them is run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "arch/warp_size.hpp"
#include "sass/isa/launch.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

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

struct Kernel {
  Program program;
  std::variant<Script, Launch> run;
};

/// Kernels that start together on one SM.
using Workload = std::vector<Kernel>;

}  // namespace smsp
