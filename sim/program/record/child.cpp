#include "program/record/child.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "support/error.hpp"
#include "support/interrupts.hpp"
#include "support/log.hpp"

namespace smsp::record {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

/// Takes the signals to stop, which must be blocked, until the program has ended. Returns its wait status.
int wait_for(pid_t child, const sigset_t& signals) {
  constexpr timespec kPause = {.tv_nsec = 5'000'000};
  int status = 0;
  for (bool running = true; running;) {
    running = waitpid(child, &status, WNOHANG) == 0;
    siginfo_t origin{};
    const int signal = sigtimedwait(&signals, &origin, &kPause);
    // What the terminal sends has reached the program already.
    if (signal > 0 && running && origin.si_code != SI_KERNEL) kill(child, signal);
  }
  return status;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

}  // namespace

Ending run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables,
                   bool output_to_error) {
  constexpr int kSignalBase = 128;
  log_command(command);
  const Stopwatch stopwatch;
  std::vector<std::string> environment = environment_with(variables);
  const std::string& program = command.front();
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_error) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, &attributes, pointers_to(command).data(),
                                 pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    std::error_code ignored;
    const bool is_here =
        error == ENOENT && program.find('/') == std::string::npos && std::filesystem::exists(program, ignored);
    throw InputError(fmt::format("cannot run {}: {}{}", program, std::generic_category().message(error),
                                 is_here ? fmt::format("; did you mean ./{}?", program) : ""));
  }
  for (const int signal : kStopSignals) sigaddset(&signals, signal);
  const InterruptsHeld held;
  const int status = wait_for(child, signals);
  log_line(fmt::format("{} took {:.3f} s", program, stopwatch.seconds()));
  if (WIFSIGNALED(status)) return {kSignalBase + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

}  // namespace smsp::record
