// A launch needs its own copy of an array's content. For a model's weights that would be gigabytes which decide
// nothing.
#pragma once

#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"
#include "smsp/argument.hpp"

namespace smsp {

/// A large array of the caller's keeps only its size, unless the code shows that its data can reach a branch or an
/// address. Throws InputError for code that cannot be launched.
std::vector<arg::Value> without_idle_content(std::vector<arg::Value> values, const Program& program, const Arch& arch);

}  // namespace smsp
