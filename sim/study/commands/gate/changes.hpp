// What has become of each kernel from one build to another.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "study/commands/compare.hpp"

namespace smsp {

/// The old and the new.
template <class Value>
using BothSides = std::array<Value, 2>;

struct KernelFigures {
  int registers = 0;
  int shared_bytes = 0;
  int spills = 0;  ///< the instructions that load or store local memory
  int warps_at_once = 0;
  std::optional<double> cycles_per_iteration;  ///< of its main loop, with those warps
  std::optional<double> microseconds;          ///< of all its launches
};

int spills_in(const Program& program);
KernelFigures figures_of_launch(const Result& result, const Program& program);

struct KernelChange {
  std::string name;
  std::string old_name;              ///< if that differs
  BothSides<std::size_t> indices{};  ///< among the kernels of each side
  bool changed = false;
  double speedup = 1;
  std::optional<KernelFigures> before;
  std::optional<KernelFigures> after;
  double work_per_iteration = 1;  ///< of the new loop, in iterations of the old one
  std::optional<Gate> gate;
  std::optional<InputError> error;

  [[nodiscard]] bool is_too_slow() const { return gate && !gate->passed(); }
};

struct BuildComparison {
  std::vector<KernelChange> kernels;  ///< those of both sides: the changed ones first, from the greatest slowdown on
  std::vector<std::string> new_kernels;
  std::vector<std::string> removed_kernels;
  std::optional<double> max_slowdown;
  std::vector<std::string> assumptions;

  [[nodiscard]] std::size_t count_too_slow() const;
  [[nodiscard]] std::size_t count_failures() const;
};

struct KernelIdentity {
  std::string name;  ///< demangled
  std::size_t digest = 0;
};

/// Kernels pair by their names. Of the rest, those pair that differ only in their parameters, and then those with the
/// same code, which were renamed. Nothing is simulated yet.
BuildComparison pair_kernels(const BothSides<std::vector<KernelIdentity>>& sides);

}  // namespace smsp
