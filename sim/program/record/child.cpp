#include "program/record/child.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/interrupts.hpp"
#include "support/log.hpp"

namespace smsp::record {
namespace {

Process start_program(const ProcessSetup& setup) try { return Process(setup); } catch (const std::system_error& error) {
  const std::string& program = setup.command.front();
  std::error_code ignored;
  const bool is_here = error.code() == std::errc::no_such_file_or_directory && program.find('/') == std::string::npos &&
                       std::filesystem::exists(program, ignored);
  throw InputError(fmt::format("cannot run {}: {}{}", program, error.code().message(),
                               is_here ? fmt::format("; did you mean ./{}?", program) : ""));
}

/// Python, for one, deals with an interrupt only once its call of CUDA has returned, and that call may be computing a
/// whole model. Such a program is left its chance to end in good order, unless the user insists.
class Impatience {
 public:
  Impatience(const Server& server, const Tell& tell) : server_(server), tell_(tell) {}

  /// Returns whether the program has been told to stop before, and has waited for the same answer ever since.
  bool insists() {
    if (question_ != 0 && question_ == server_.open_question() && has_told_) return true;
    question_ = server_.open_question();
    since_ = {};
    has_told_ = false;
    return false;
  }

  void watch() {
    constexpr double kPatienceSeconds = 1;
    if (question_ == 0 || question_ != server_.open_question() || since_.seconds() < kPatienceSeconds) return;
    if (!std::exchange(has_told_, true))
      tell_("The program is waiting for smsp, and cannot react yet. Another interrupt ends it at once.");
  }

 private:
  const Server& server_;
  const Tell& tell_;
  std::uint64_t question_ = 0;  ///< that was open at the last interrupt
  Stopwatch since_;
  bool has_told_ = false;
};

}  // namespace

Ending run_program(const Recording& recording, const std::map<std::string, std::string>& variables,
                   const Server& server, const Tell& tell) {
  constexpr std::chrono::milliseconds kPause(5);
  const InterruptsHeld interrupts;
  Process program = start_program(
      {.command = recording.command, .variables = variables, .output_to_error = recording.output_to_error});
  Impatience impatience(server, tell);
  while (true) {
    const std::optional<Ending> ending = program.ending();
    // This also takes the interrupt that ended the program.
    const std::optional<Interrupt> interrupt = interrupts.take(kPause);
    if (ending) return *ending;
    if (!interrupt) {
      impatience.watch();
    } else if (impatience.insists()) {
      program.send(SIGKILL);
    } else if (!interrupt->from_terminal) {  // what the terminal sends has reached the program already
      program.send(interrupt->signal);
    }
  }
}

}  // namespace smsp::record
