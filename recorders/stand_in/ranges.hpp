// The NVTX ranges that the program has open.
#pragma once

#include <string>
#include <vector>

namespace smsp::record {

/// The names of those around a call of this thread, each once. A thread that has pushed none works for the others, as
/// PyTorch's for the backward pass does, and so is inside all of theirs.
std::vector<std::string> open_ranges();

}  // namespace smsp::record
