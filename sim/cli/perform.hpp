// Runs a command's study and writes its views.
#pragma once

#include "cli/command.hpp"

namespace smsp {

// Exit statuses.
inline constexpr int kBadInput = 2;
inline constexpr int kOwnFault = 3;
inline constexpr int kTooSlow = 4;

/// Returns the exit status. Throws InputError.
int perform(const Command& command);

}  // namespace smsp
