#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace smsp {
namespace {

std::vector<char*> c_strings(std::vector<std::string>& words) {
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

void add_actions(const ProcessSetup& setup, posix_spawn_file_actions_t& actions) {
  constexpr int kAnew = O_WRONLY | O_CREAT | O_TRUNC;
  if (setup.files) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, setup.files->output.c_str(), kAnew, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, setup.files->errors.c_str(), kAnew, S_IRUSR | S_IWUSR);
  }
  if (setup.output_to_error) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (setup.folder) posix_spawn_file_actions_addchdir_np(&actions, setup.folder->c_str());
}

Ending ending_of(int wait_status) {
  constexpr int kSignalBase = 128;
  if (WIFSIGNALED(wait_status)) return {kSignalBase + WTERMSIG(wait_status), WTERMSIG(wait_status)};
  return {WEXITSTATUS(wait_status)};
}

}  // namespace

Process::Process(const ProcessSetup& setup) : name_(setup.command.front()), has_own_group_(setup.files.has_value()) {
  log_command(setup.command);
  std::vector<std::string> words = setup.command;
  std::vector<std::string> environment = environment_with(setup.variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  add_actions(setup, actions);

  // The program must not inherit the signals that this thread is holding back.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           has_own_group_ ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSIGMASK);

  const int error =
      posix_spawnp(&id_, name_.c_str(), &actions, &attributes, c_strings(words).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

Process::~Process() {
  if (ending_) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<Ending> Process::ending() {
  if (int status = 0; !ending_ && waitpid(id_, &status, WNOHANG) != 0) {
    ending_ = ending_of(status);
    log_line(
        fmt::format("{} {} {:.3f} s", name_, ending_->status != 0 ? "failed after" : "took", stopwatch_.seconds()));
  }
  return ending_;
}

void Process::send(int signal) const {
  // The number of a process that has ended may be another's by now.
  if (!ending_) kill(has_own_group_ ? -id_ : id_, signal);
}

std::filesystem::path own_command() {
  const std::filesystem::path running = std::filesystem::read_symlink("/proc/self/exe");
  // What runs in the archive is its own loader, which a script starts.
  return running.filename() == "ld.so" ? running.parent_path().parent_path() / "bin/smsp" : running;
}

}  // namespace smsp
