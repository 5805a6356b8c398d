// The shipped GPUs, and the names by which people, drivers and compilers call them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

inline constexpr int kOldestTargetOfCuda13 = 75;

/// The shipped files' names.
std::vector<std::string> shipped_cards();

/// The shipped file for a name as people say it or as the driver gives it: 4090, H100-SXM, NVIDIA H100 80GB HBM3.
std::optional<std::string> card_named(std::string_view name);

/// sm_86 for sm_86, SM86, compute_86 or 8.6.
std::optional<std::string> target_named(std::string_view name);

/// The shipped file that models a target, or else the nearest that runs its code. Throws InputError when none does.
std::string card_for_target(const std::string& target);

/// The targets that the shipped files model, oldest first.
std::vector<std::string> modelled_targets();

/// 90 for sm_90 and sm_90a; 0 for anything else.
int target_number(std::string_view target);

/// "`what` is not modelled", and what can be done.
std::string not_modelled(std::string_view what);

/// The end of the message about a name that is no shipped GPU's.
std::string advice_on_card(std::string_view name);

}  // namespace smsp
