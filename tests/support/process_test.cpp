#include "support/process.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <system_error>
#include <thread>

#include "catch.hpp"
#include "support/interrupts.hpp"

namespace smsp {
namespace {

Ending end_of(Process& process) {
  while (!process.ending()) std::this_thread::yield();
  return *process.ending();
}

std::string taken_text(const std::filesystem::path& path) {
  std::ifstream stream(path);
  std::filesystem::remove(path);
  return {std::istreambuf_iterator<char>(stream), {}};
}

TEST_CASE("A program gets its words, variables and folder as they are, and gives its output and status") {
  const std::string stem = std::filesystem::temp_directory_path() / ("smsp-process-" + std::to_string(getpid()));
  const std::string script = R"sh(echo "$0" "$HOME" "$(pwd)"; echo bad >&2; exit 3)sh";
  Process process({.command = {"sh", "-c", script, "a  $b"},
                   .variables = {{"HOME", "x=y"}},
                   .folder = "/",
                   .files = ProcessSetup::Files{stem + ".out", stem + ".err"}});
  CHECK(end_of(process).status == 3);
  CHECK(taken_text(stem + ".out") == "a  $b x=y /\n");
  CHECK(taken_text(stem + ".err") == "bad\n");
}

TEST_CASE("A signal ends a program even if its parent was holding that signal back") {
  const InterruptsHeld interrupts;
  Process process({.command = {"sleep", "60"}});
  process.send(SIGTERM);
  const Ending ending = end_of(process);
  CHECK(ending.signal == SIGTERM);
  CHECK(ending.status == 128 + SIGTERM);
}

TEST_CASE("A program that does not exist cannot be started") {
  CHECK_THROWS_AS(Process({.command = {"smsp-no-such-program"}}), std::system_error);
}

}  // namespace
}  // namespace smsp
