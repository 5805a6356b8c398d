// What a launch does when there is no GPU: it is checked, recorded, and handed to smsp.
#pragma once

#include "stand_in/modules.hpp"

namespace smsp::record {

/// Completes a launch from its kernel, and copies its arguments. Throws the Refusal that a GPU would.
LaunchRecord prepare_launch(Kernel& kernel, LaunchRecord shape, void** arguments);

}  // namespace smsp::record
