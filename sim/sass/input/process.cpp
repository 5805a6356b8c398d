#include "sass/input/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <thread>

#include "smsp/cancel.hpp"
#include "support/log.hpp"

namespace smsp {
namespace {

constexpr std::string_view kOutput = "output";
constexpr std::string_view kLog = "log";

std::string first_words_of(const std::filesystem::path& log) {
  constexpr std::streamsize kMostBytes = 4000;
  std::string text(kMostBytes, '\0');
  std::ifstream stream(log);
  text.resize(static_cast<std::size_t>(stream.read(text.data(), kMostBytes).gcount()));
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string missing_tool(const std::string& tool, int error) {
  const bool profiler = tool == "ncu";
  return fmt::format(
      "reading this needs {} from {} on the PATH ({}); install it, or give the output of {} from a machine that has it",
      tool, profiler ? "Nsight Compute" : "the CUDA Toolkit", std::generic_category().message(error),
      profiler ? "ncu --import REPORT --page source --print-source sass --csv" : "cuobjdump -sass");
}

}  // namespace

ScratchFolder::ScratchFolder(std::string file) : file_(std::move(file)) {
  std::error_code error;
  std::string pattern = std::filesystem::absolute(std::filesystem::temp_directory_path(error) / "smsp-XXXXXX").string();
  if (error || mkdtemp(pattern.data()) == nullptr) {
    throw InputError({file_}, fmt::format("cannot make a temporary folder: {}",
                                          error ? error.message() : std::generic_category().message(errno)));
  }
  folder_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path ScratchFolder::run(std::vector<std::string> command) {
  log_command(command);
  const Stopwatch stopwatch;
  const bool failed = wait_for(start(command)) != 0;
  log_line(fmt::format("{} {} {:.3f} s", command.front(), failed ? "failed after" : "took", stopwatch.seconds()));
  if (failed) {
    // ncu reports its errors on standard output.
    const std::string words = first_words_of(folder_ / (command.front() == "ncu" ? kOutput : kLog));
    throw ToolFailure({file_}, fmt::format("{} failed:\n{}", command.front(), words));
  }
  return output();
}

std::filesystem::path ScratchFolder::output() const { return folder_ / kOutput; }

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view content) const {
  std::filesystem::path path = folder_ / name;
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) {
    throw InputError({path.string()}, "cannot be written");
  }
  return path;
}

pid_t ScratchFolder::start(std::vector<std::string>& command) const {
  // nvcc's own temporary files then go with the folder.
  std::vector<std::string> variables = {"TMPDIR=" + folder_.string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }

  constexpr int kAnew = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder_ / kOutput).c_str(), kAnew, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (folder_ / kLog).c_str(), kAnew, S_IRUSR | S_IWUSR);
  // cuobjdump extracts to the folder that it runs in.
  if (command.front() == "cuobjdump") posix_spawn_file_actions_addchdir_np(&actions, folder_.c_str());

  // In a process group of its own, a program can be stopped together with those that it starts.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);

  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, &attributes, c_strings(command).data(),
                                 c_strings(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError({file_}, missing_tool(command.front(), error));
  return child;
}

int ScratchFolder::wait_for(pid_t child) const {
  constexpr std::chrono::milliseconds kPause(2);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (interrupts_.pending() || CancelOn::current().stop_requested()) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      throw_if_cancelled();
      throw InputError({file_}, "interrupted");
    }
    std::this_thread::sleep_for(kPause);
  }
  return status;
}

}  // namespace smsp
