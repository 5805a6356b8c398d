// All that is known of a kernel before any launch. It never changes, so launches on any thread may share it.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include <map>
#include "exec/launch/flow_graph.hpp"
#include "exec/path.hpp"
#include "exec/values/constant_layout.hpp"
#include "sass/isa/tcgen05.hpp"

namespace smsp {

/// A rough measure of what a warp has to do, by which blocks are compared and their accesses put in order. It is never
/// reported as a time: those come from the model.
struct Work {
  std::int64_t instructions = 0;
  std::int64_t serial_cycles = 0;  ///< if the warp had the SM to itself
  std::int64_t tensor_instructions = 0;
  std::int64_t tensor_cycles = 0;  ///< for which it holds its sub-partition's tensor pipe
  std::int64_t narrow_cycles = 0;  ///< for which it holds any other pipe that is slower than one in two cycles
  std::int64_t droop = 0;          ///< the sum of OpcodeClass::droop

  Work& add(const Work& other, std::int64_t times = 1) {
    instructions += other.instructions * times;
    serial_cycles += other.serial_cycles * times;
    tensor_instructions += other.tensor_instructions * times;
    tensor_cycles += other.tensor_cycles * times;
    narrow_cycles += other.narrow_cycles * times;
    droop += other.droop * times;
    return *this;
  }

  bool operator==(const Work&) const = default;
};

class CompiledKernel {
 public:
  /// Every instruction must have a known opcode. Throws InputError for code that cannot be launched.
  CompiledKernel(Program code, const Arch& arch);

  /// Of the instructions first to last.
  [[nodiscard]] Work work_of(std::uint32_t first, std::uint32_t last) const {
    return Work(work_before_[last + 1]).add(work_before_[first], -1);
  }

  /// What `work_of` leaves out for a step that ends in a tcgen05.mma, since a register holds its shape. It is for one
  /// SM.
  [[nodiscard]] Work work_of_product(const Step& step) const;

  Program program;
  exec::DriverConstants layout;
  std::vector<Role> roles;  ///< by instruction
  exec::FlowGraph graph;
  std::set<std::uint32_t> failed_assertions;       ///< the calls that report one
  int block_barriers = 0;                          ///< the highest number of a BAR, plus one
  bool lowers_clock = false;                       ///< to Arch::tensor_clock_mhz
  bool syncs_grid = false;                         ///< it reads the address of a cooperative launch's barrier
  std::vector<std::uint32_t> dependency_controls;  ///< its griddepcontrol instructions
  bool has_mbarriers = false;  ///< or a cluster barrier: either way its warps cannot be executed one by one
  bool uses_tensor_memory = false;
  int tensor_columns = 0;         ///< that a block keeps from the other blocks of its SM
  bool cancels_clusters = false;  ///< with cluster launch control

 private:
  struct Product {
    Tcgen05Form form;
    std::array<Work, 3> widest;  ///< with all columns, for FP16 or a narrower type, for BF16, and for TF32
  };

  std::map<std::uint32_t, Product> products_;  ///< by instruction
  std::vector<Work> work_before_;              ///< by instruction, and one more
};

}  // namespace smsp
