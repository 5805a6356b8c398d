// A struct's padding and unused elements hold whatever was on the host's stack, so no two of PyTorch's launches have
// the same parameters. Only those that the kernel reads may tell launches apart.
#pragma once

#include <string>

#include "program/device/call.hpp"

namespace smsp::record {

/// The launch's parameter area, with zeros in the bytes that it does not read.
std::string read_parameters(const device::Kernel& kernel, const Launch& launch, const Arch& arch);

}  // namespace smsp::record
