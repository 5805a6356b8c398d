// Runs the user's program as if the shell had: with this terminal.
#pragma once

#include <map>
#include <string>

#include "program/record/recording.hpp"
#include "program/record/server.hpp"
#include "support/process.hpp"

namespace smsp::record {

/// `variables` are set on top of this process's own. A signal to stop goes to the program and spares this process,
/// which can then save what was recorded. Throws InputError if the program cannot be started.
Ending run_program(const Recording& recording, const std::map<std::string, std::string>& variables,
                   const Server& server, const Tell& tell);

}  // namespace smsp::record
