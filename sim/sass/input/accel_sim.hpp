// Accel-Sim's traces: every instruction that every warp ran, with its registers and its addresses.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sass/input/lines.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

/// The name on the line with which such a trace starts: -kernel name = saxpy.
std::optional<std::string> accel_sim_kernel_name(const Line& line, const std::string& file);

/// Reads on from that line. The result is the kernel's code, as if profiled: each instruction with its count, each
/// branch with its target, and each access with its sectors, its bank conflicts and the level that serves it.
Kernel read_accel_sim(LineReader& reader, std::string name, std::vector<std::string>& assumptions);

}  // namespace smsp
