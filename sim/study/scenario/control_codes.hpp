// Gives every instruction a control code, and says what had to be assumed for that.
#pragma once

#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

/// With `anew`, the input's own codes are replaced too. Returns the assumptions.
std::vector<std::string> complete_control(Kernel& kernel, const Arch& arch, bool anew);

/// Whether the kernel brings control codes, and a compiler would choose others on `changed` than on `unchanged`.
bool control_differs(const Kernel& kernel, const Arch& unchanged, const Arch& changed);

}  // namespace smsp
