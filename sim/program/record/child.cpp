#include "program/record/child.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/error.hpp"
#include "support/interrupts.hpp"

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

}  // namespace

Ending run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                   bool output_to_error) {
  constexpr std::chrono::milliseconds kPause(5);
  const InterruptsHeld interrupts;
  Process program =
      start_program({.command = std::move(command), .variables = variables, .output_to_error = output_to_error});
  while (true) {
    const std::optional<Ending> ending = program.ending();
    // This also takes the interrupt that ended the program.
    const std::optional<Interrupt> interrupt = interrupts.take(kPause);
    if (ending) return *ending;
    // What the terminal sends has reached the program already.
    if (interrupt && !interrupt->from_terminal) program.send(interrupt->signal);
  }
}

}  // namespace smsp::record
