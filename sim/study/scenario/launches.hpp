// The two costly steps that prepare launches for the model, timed and logged for --verbose.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "timing/chip/grid.hpp"

namespace smsp {

/// Executes the launch's blocks with no timing, and assigns them to SMs. Throws InputError.
std::shared_ptr<const grid::Grid> execute_grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch,
                                               const Arch& arch, bool every_block);

/// Runs the requests of consecutive launches through L2, and returns the conditions that each launch then runs in.
std::vector<grid::Conditions> simulate_l2(std::span<const grid::Grid* const> launches, const Arch& arch, bool cold,
                                          std::span<const grid::Interlude> interludes = {});

}  // namespace smsp
