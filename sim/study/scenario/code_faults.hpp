// What is wrong with the input's code itself: people edit SASS and its control codes by hand.
#pragma once

#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

/// Throws InputError at an instruction that the hardware would refuse. A trace is no GPU's code, so it runs all the
/// same, and this returns a note.
std::vector<std::string> check_legality(const Program& program, bool is_trace);

struct EarlyReadNote {
  std::string read;  ///< "`FADD R0, R1, R2` in line 3 reads R1"
  std::string cause;
};

/// A note for each of the first few instructions that the control codes let read a result too soon. Codes
/// that were chosen for another GPU are not judged.
std::vector<EarlyReadNote> notes_on_early_reads(const Kernel& kernel, bool is_trace, const Arch& arch);

}  // namespace smsp
