// Runs the user's program as if the shell had: with this terminal.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace smsp::record {

/// `variables` are set on top of this process's own. A signal to stop goes to the program and spares this process,
/// which can then save what was recorded. Throws InputError if the program cannot be started.
Ending run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                   bool output_to_error);

}  // namespace smsp::record
