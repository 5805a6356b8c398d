// The names of a kernel's parameters, which a binary does not keep.
#pragma once

#include <string>
#include <vector>

#include "sass/isa/program.hpp"

namespace smsp {

/// Reads them from the kernel's declaration, if the input is its CUDA source. Otherwise there are none.
std::vector<std::string> parameter_names_of(const Program& program);

}  // namespace smsp
