// Nsight Compute's source page as CSV: SASS with what was measured at each instruction.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sass/input/lines.hpp"
#include "sass/input/read.hpp"

namespace smsp {

/// The name in a row such as "Kernel Name","saxpy".
std::optional<std::string> nsight_kernel_name(const Line& line);

bool is_nsight_header(const Line& line);

/// `lines` are one kernel's header and rows. `program` has its name and file.
Program read_nsight(std::span<const Line> lines, Program program, const ReadOptions& options,
                    std::vector<std::string>& assumptions);

}  // namespace smsp
