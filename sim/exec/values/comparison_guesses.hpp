// What a comparison is taken to give where nobody has its data. This is a policy, and no part of its meaning.
#pragma once

#include "exec/values/comparison.hpp"
#include "sass/isa/operand.hpp"

namespace smsp::exec {

/// kTypicalReal or kTypicalCount, for an integer that is compared with this operand.
Word typical_of_integers(const Operand& operand);

/// Writes a guess to the action's predicate in the `unknown` lanes. The action has that many `sources`.
void guess_comparison(const Action& action, Registers& registers, LaneMask unknown, Order order, int sources);

/// The same for FCHK.
void guess_division(const Action& action, Registers& registers, LaneMask unknown, Order order);

}  // namespace smsp::exec
