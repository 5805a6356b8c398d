// The English for the stall reasons, findings and resources that a result names.
#pragma once

#include <string>
#include <string_view>

#include "smsp/result.hpp"

namespace smsp {

/// What a stall reason means, in a few words.
std::string_view meaning_of_stall(std::string_view reason);

/// What a stall reason means in this run. Two of them mean more in code that has mbarriers or wgmma.
std::string_view meaning_in(const Result& result, std::string_view reason);

/// What limits a launch whose warps mostly stall for that reason, in a word or two.
std::string_view limit_behind_stall(std::string_view reason);

/// A kind of finding as part of a sentence: "bank conflicts".
std::string_view finding_in_words(std::string_view kind);

/// A resource as part of a sentence: "the alu pipe".
std::string resource_in_words(std::string_view resource);

}  // namespace smsp
