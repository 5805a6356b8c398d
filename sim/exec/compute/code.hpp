// A kernel, decoded with every instruction for one launch.
#pragma once

#include <bitset>
#include <vector>

#include "exec/compute/operation.hpp"
#include "exec/compute/steps.hpp"

namespace smsp::exec::computing {

struct Code {
  /// The straight run of steps from some instruction on, and the operation that ends it.
  struct Stretch {
    const Step* first_step = nullptr;
    const Step* end_step = nullptr;
    std::uint32_t last = 0;  ///< the operation's instruction
    Condition guard;
    const Operation* operation = nullptr;
  };

  /// An instruction that cannot be computed becomes an operation that throws, since it may never be reached.
  explicit Code(const LoadedLaunch& launch);
  Code(const Code&) = delete;  // its stretches point into it
  Code& operator=(const Code&) = delete;

  std::vector<Action> actions;
  std::vector<Step> steps;
  std::vector<Row> immediates;
  std::vector<Operation> operations;             ///< by instruction, and one more for a listing that lacks its EXIT
  std::vector<Stretch> stretches;                ///< by instruction
  std::vector<Slot> slots;                       ///< the registers that a warp needs, in ascending order
  std::vector<Slot> read_unwritten;              ///< those that it may read before it has written them
  std::bitset<kFirstBarrier> special_registers;  ///< that it reads
};

}  // namespace smsp::exec::computing
