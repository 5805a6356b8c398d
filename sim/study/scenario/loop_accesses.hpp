// Finds the access patterns of a loop that is repeated with no launch, and states what is assumed where they are
// unknown.
#pragma once

#include "study/scenario/scenario.hpp"

namespace smsp {

/// The subject's program is a loop of `whole`. Gives its accesses their hints, and returns what it had to assume.
std::vector<std::string> describe_loop_accesses(Subject& subject, const Program& whole, const Arch& arch,
                                                AccessSamples& samples);

std::vector<std::string> notes_on_trace_accesses(const Program& program, const Arch& arch);

}  // namespace smsp
