// Starts another program, with no shell in between.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/log.hpp"

namespace smsp {

struct Ending {
  int status = 0;  ///< as a shell reports it: 128 and the signal's number, if one ended the program
  int signal = 0;
};

struct ProcessSetup {
  /// Where the output of a program goes that is kept away from the terminal.
  struct Files {
    std::filesystem::path output;
    std::filesystem::path errors;
  };

  std::vector<std::string> command;              ///< its first word is looked for on the PATH
  std::map<std::string, std::string> variables;  ///< set on top of this process's own
  std::optional<std::filesystem::path> folder;   ///< to run in
  /// With these the program reads nothing, and has a process group of its own. Without them it shares the terminal.
  std::optional<Files> files;
  bool output_to_error = false;
};

/// The log tells of its start and its end. If it is still running when this is destroyed, it is killed.
class Process {
 public:
  /// Throws std::system_error if the program cannot be started.
  explicit Process(const ProcessSetup& setup);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Nothing while it runs. This does not wait.
  std::optional<Ending> ending();

  /// If it has a process group of its own, the programs that it started get the signal too.
  void send(int signal) const;

 private:
  std::string name_;
  bool has_own_group_;
  pid_t id_ = 0;
  std::optional<Ending> ending_;
  Stopwatch stopwatch_;
};

/// The file to start in order to run this program again.
std::filesystem::path own_command();

}  // namespace smsp
