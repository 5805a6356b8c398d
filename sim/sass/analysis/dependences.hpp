// Which instruction must wait for which.
#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <cstdint>
#include <span>

#include "arch/arch.hpp"
#include "sass/analysis/control_flow.hpp"

namespace smsp {

struct Dependence {
  enum class Kind : std::uint8_t {
    result,     ///< the later instruction reads what the earlier one writes
    overwrite,  ///< it writes the same register
    source,     ///< it writes a register that the earlier one reads late, from a queue
  };

  Kind kind = Kind::result;
  int latency = 0;       ///< the least distance between their issues; a typical one, if the earlier is tracked
  bool carried = false;  ///< by a loop, from one iteration to the next
};

/// A vertex is an instruction's index, and an edge runs from the earlier instruction to the later.
using DependenceGraph =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Dependence>;

/// Every opcode must be known. Dependences that span more than `horizon` instructions are left out.
DependenceGraph dependence_graph(std::span<const Instruction> code, const Successors& successors, const Arch& arch,
                                 int horizon);

}  // namespace smsp
