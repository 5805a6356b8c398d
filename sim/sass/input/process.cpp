#include "sass/input/process.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <thread>

#include "smsp/cancel.hpp"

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

std::string missing_tool(const std::string& tool, std::error_code error) {
  const bool profiler = tool == "ncu";
  return fmt::format(
      "reading this needs {} from {} on the PATH ({}); install it{}, or give the output of {} from a machine that has "
      "it",
      tool, profiler ? "Nsight Compute" : "the CUDA Toolkit", error.message(),
      tool == "nvdisasm" || tool == "cuobjdump"
          ? " (conda-forge has it as cuda-" + tool + ", and Triton's wheel has it)"
          : "",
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

std::filesystem::path ScratchFolder::run(const std::vector<std::string>& command) {
  constexpr std::chrono::milliseconds kPause(2);
  Process tool = start(command);
  while (!tool.ending()) {
    throw_if_cancelled();
    if (interrupts_.pending()) throw InputError({file_}, "interrupted");
    std::this_thread::sleep_for(kPause);
  }
  if (tool.ending()->status != 0) {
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

Process ScratchFolder::start(const std::vector<std::string>& command) const try {
  return Process({.command = command,
                  // nvcc's own temporary files then go with the folder.
                  .variables = {{"TMPDIR", folder_}},
                  // cuobjdump extracts to the folder that it runs in.
                  .folder = command.front() == "cuobjdump" ? std::optional(folder_) : std::nullopt,
                  .files = ProcessSetup::Files{folder_ / kOutput, folder_ / kLog}});
} catch (const std::system_error& error) {
  throw InputError({file_}, missing_tool(command.front(), error.code()));
}

}  // namespace smsp
