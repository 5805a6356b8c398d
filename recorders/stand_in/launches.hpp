// What a launch does when there is no GPU: it is checked, recorded, and handed to smsp.
#pragma once

#include "stand_in/modules.hpp"

namespace smsp::record {

/// Completes a launch from its kernel, and copies its arguments. Throws the Refusal that a GPU would.
LaunchRecord prepare_launch(Kernel& kernel, LaunchRecord shape, void** arguments);

/// Returns the launch as the simulator needs it, with the data that decides its time if events `may_time` it.
nlohmann::json queue_launch(const Kernel& kernel, const LaunchRecord& launch, bool may_time);

}  // namespace smsp::record
