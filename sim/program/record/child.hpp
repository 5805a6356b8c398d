// Runs the user's program as if the shell had: with this terminal, and with no shell in between.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace smsp::record {

struct Ending {
  int status = 0;  ///< as a shell reports it: 128 and the signal's number, if one ended the program
  int signal = 0;
};

/// `variables` are set on top of this process's own. A signal to stop goes to the program and spares this process,
/// which can then save what was recorded. Throws InputError if the program cannot be started.
Ending run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                   bool output_to_error);

}  // namespace smsp::record
