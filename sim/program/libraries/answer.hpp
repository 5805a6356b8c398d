// What smsp does with a call that a library's replacement has sent.
#pragma once

#include <nlohmann/json.hpp>

#include "arch/arch.hpp"
#include "program/device/context.hpp"

namespace smsp::libraries {

/// Queues the call for its values, and returns its entry for a capture's `library_calls`. Throws KernelFault if a
/// tensor does not lie within one allocation.
nlohmann::json answer(const nlohmann::json& question, device::Context& context, const Arch& arch);

}  // namespace smsp::libraries
