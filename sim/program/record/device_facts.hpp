// What a program can ask about the GPU itself.
#pragma once

#include "arch/arch.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

/// Throws InputError for an architecture that no code is made for.
DeviceFacts facts_of(const Arch& arch);

OccupancyAnswer occupancy_for(const OccupancyQuestion& question, const Arch& arch);

}  // namespace smsp::record
