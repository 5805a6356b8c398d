// Nsight Compute's reports, read through ncu --import.
#pragma once

#include <string>

#include "sass/input/read.hpp"

namespace smsp {

/// The first launch of the wanted kernel: its code and counts, its GPU, its warps, and where its accesses were served.
Input read_ncu_report(const std::string& path, const ReadOptions& options);

}  // namespace smsp
