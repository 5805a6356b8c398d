// The report of `compare --each-kernel`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "report/document.hpp"
#include "study/commands/gate/changes.hpp"

namespace smsp {

/// With so many rows in each table, the Markdown fits the 65,536 characters of a comment on GitHub.
inline constexpr std::size_t kRowsOfComment = 60;

/// Only its code columns hold text from the input.
Document report_of(const BuildComparison& comparison, std::size_t most_rows = SIZE_MAX);

}  // namespace smsp
