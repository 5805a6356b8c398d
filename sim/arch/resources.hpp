// The resources that a study can make unlimited, one at a time, to see what each costs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/arch.hpp"

namespace smsp {

/// issue, dependencies, register_ports, pipe.alu, instruction_cache and so on.
std::vector<std::string> resources_of(const Arch& arch);

/// The same GPU with other numbers, under which that resource holds nothing up. The model cannot tell it from any
/// other.
Arch with_unlimited(Arch arch, std::string_view resource);

}  // namespace smsp
