// What wastes a whole program's time. Each saving comes from running its queue again with a change.
#pragma once

#include <span>

#include "study/commands/whole_capture.hpp"

namespace smsp {

/// The largest saving first. `archs` are those of the capture's devices.
std::vector<ProgramFinding> diagnose_program(const CaptureResult& capture, std::span<const Arch> archs);

}  // namespace smsp
