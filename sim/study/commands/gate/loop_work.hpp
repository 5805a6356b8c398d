// How much of the same job an iteration does in two versions of a kernel, which may be unrolled or tiled differently.
#pragma once

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// The work of one iteration of the new main loop, in iterations of the old one. It goes by the operations of their
/// MMAs; else by how often each loop runs for the same arguments, and how many results it makes; else by their
/// arithmetic and their global accesses, if those agree; and else it is 1. Throws InputError.
double work_per_iteration(const Program& before, const Program& after, const Arch& arch);

}  // namespace smsp
