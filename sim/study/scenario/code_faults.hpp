// What is wrong with the input's code itself: people edit SASS and its control codes by hand.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

/// Throws InputError at an instruction that the hardware would refuse. A trace is no GPU's code, so it runs all the
/// same, and this returns a note.
std::vector<std::string> check_legality(const Program& program, bool is_trace);

/// A note for each of the first few instructions that the control codes let read a result too soon. Codes
/// that were chosen for another GPU are not judged.
std::vector<std::string> notes_on_early_reads(const Kernel& kernel, bool is_trace, const Arch& arch);

/// What a verdict says if such notes are among the assumptions. Empty if none is.
std::string warning_of_early_reads(std::span<const std::string> assumptions);

}  // namespace smsp
