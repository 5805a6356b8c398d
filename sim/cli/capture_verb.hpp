// The commands that run a program: smsp run, smsp capture, and smsp simulate --run.
#pragma once

#include "cli/command.hpp"

namespace smsp {

/// Says on standard error what was recorded. Returns the program's exit status.
int perform_capture(const record::Recording& recording);

/// The same with no GPU, and with a summary. With no folder, the capture goes to the cache.
int perform_run(record::Recording recording);

/// Builds the source, runs it with no GPU, and reports on its launches unless it has timed them itself. Returns the
/// program's exit status if it failed.
int perform_source_run(const Command& command);

}  // namespace smsp
