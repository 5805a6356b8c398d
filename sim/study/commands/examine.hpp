// One scenario's whole result. Every study is built from this.
#pragma once

#include "smsp/result.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

inline constexpr std::string_view kControlDerivedForSettings =
    "The input's control codes would not suit the changed architecture, so all sides of the comparison run with "
    "derived ones.";

Result examine(const Sources& sources, const Query& query);
Result examine(const Scenario& scenario, const Query& query);

/// Adds an assumption that is about no one instruction.
void remark(Result& result, std::string_view text);

}  // namespace smsp
