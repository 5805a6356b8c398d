// What a launch does when there is no GPU: it is checked, recorded, and makes its outputs unknown.
#pragma once

#include "stand_in/modules.hpp"

namespace smsp::record {

/// Completes a launch from its kernel, and copies its arguments. Throws the Refusal that a GPU would.
LaunchRecord prepare_launch(Kernel& kernel, LaunchRecord shape, void** arguments);

/// Returns the launch as the simulator needs it, with the contents that it found.
nlohmann::json execute_launch(Kernel& kernel, LaunchRecord launch, Memory& memory);

}  // namespace smsp::record
