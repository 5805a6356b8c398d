// Chooses control codes from dependences, as a compiler would.
#pragma once

#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

struct Derivation {
  int codes = 0;              ///< instructions that had none
  std::vector<int> replayed;  ///< those whose given codes miss a dependence, which the hardware then catches
};

/// Gives a control code to every instruction that has none. A Script's repeats and iterations count as loops. With an
/// issue width above 1, independent neighbours are paired. Where the hardware tracks dependences itself, as Kepler's
/// does, the given codes get its waits too.
Derivation derive_control(Kernel& kernel, const Arch& arch);

}  // namespace smsp
