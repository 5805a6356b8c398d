#include "program/record/recording.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <cstring>

#include "arch/load.hpp"
#include "program/record/capture_writer.hpp"
#include "program/record/files.hpp"
#include "program/record/protocol.hpp"
#include "program/record/server.hpp"
#include "sass/input/process.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace smsp::record {
namespace {

namespace fs = std::filesystem;

/// The libraries are beside the binary in the build folder, and in a folder of their own once installed.
fs::path find_recorder(const std::string& name, std::string_view needs) {
  const fs::path binaries = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {"recorders/lib", SMSP_RECORDERS_FROM_BINARY}) {
    if (fs::exists(binaries / folder / name)) return fs::canonical(binaries / folder / name);
  }
  throw InputError(fmt::format("this smsp lacks {}; build it again where CMake finds {}", name, needs));
}

/// Where a toolkit keeps CUPTI, for each toolkit that the environment points to.
std::vector<std::string> cupti_folders() {
  std::vector<fs::path> toolkits;
  std::vector<std::string> path;
  if (const char* text = std::getenv("PATH")) boost::split(path, std::string(text), [](char c) { return c == ':'; });
  for (const fs::path folder : path) {
    std::error_code missing;
    const fs::path nvcc = fs::canonical(folder / "nvcc", missing);
    if (!missing) toolkits.push_back(nvcc.parent_path().parent_path());
  }
  if (const char* home = std::getenv("CUDA_HOME")) toolkits.emplace_back(home);
  toolkits.emplace_back("/usr/local/cuda");
  std::vector<std::string> folders;
  for (const fs::path& toolkit : toolkits) {
    for (const char* folder : {"extras/CUPTI/lib64", "lib64", "lib"}) folders.push_back(toolkit / folder);
  }
  return folders;
}

void check_destination(const Recording& recording) {
  const fs::path& folder = recording.folder;
  if (fs::exists(folder / kCaptureFile) && !recording.replace) {
    throw InputError({folder}, "holds a capture already; choose another folder, or replace it with --force");
  }
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing)) throw InputError({existing}, "is not a folder");
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError({existing}, fmt::format("cannot take the capture: {}", std::strerror(errno)));
  }
}

void prepare(const fs::path& folder, const Recording& recording) {
  const Settings settings = {.kernels = recording.kernels,
                             .skip = recording.skip.value_or(0),
                             .count = recording.count.value_or(kDefaultCount),
                             .profiler_range = recording.profiler_range,
                             .content_bytes = recording.content_bytes.value_or(
                                 recording.no_gpu ? kDefaultContentBytesWithoutGpu : kDefaultContentBytes),
                             .no_library_code = recording.no_library_code,
                             .folders = cupti_folders()};
  write_file(folder / kSettingsFile, nlohmann::json(settings).dump());
  write_file(folder / kCountersFile, std::string(sizeof(Counters), '\0'));
  write_file(folder / kJournalFile, "");
  fs::create_directory(folder / kBlobFolder);
}

/// Lists the files of an earlier capture, so that --force leaves none of its data behind. The folder may hold the
/// user's own files too, so only names that the capture lists and that smsp would have chosen count.
std::vector<fs::path> parts_of_earlier_capture(const fs::path& folder) {
  std::vector<fs::path> parts;
  if (!fs::exists(folder / kCaptureFile)) return parts;
  const std::string capture = read_file(folder / kCaptureFile);
  for (const char* kind : {kCodeFolder, kBlobFolder}) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder / kind, missing)) {
      const std::string name = entry.path().filename();
      const bool is_hash = name.find_first_not_of("0123456789abcdef") == 2 * sizeof(std::size_t);
      if (is_hash && capture.find(name) != std::string::npos) parts.push_back(fs::path(kind) / name);
    }
  }
  return parts;
}

/// capture.json comes last and in one step, so that the folder always holds a whole capture or none.
void deliver(const CaptureWriter::Written& written, const fs::path& destination) {
  const std::vector<fs::path> earlier = parts_of_earlier_capture(destination);
  fs::create_directories(destination);
  for (const auto* files : {&written.code, &written.contents}) {
    for (const std::string& file : *files) {
      fs::create_directories((destination / file).parent_path());
      fs::copy_file(written.capture.parent_path() / file, destination / file, fs::copy_options::overwrite_existing);
    }
  }
  const fs::path partial = destination / fmt::format(".{}.{}", kCaptureFile, getpid());
  fs::copy_file(written.capture, partial, fs::copy_options::overwrite_existing);
  fs::rename(partial, destination / kCaptureFile);
  for (const fs::path& part : earlier) {
    if (!written.code.contains(part) && !written.contents.contains(part)) fs::remove(destination / part);
  }
}

Recorded run_on_gpu(const Recording& recording, const fs::path& folder) {
  const fs::path recorder = find_recorder("libsmsp_cupti.so", "the CUDA Toolkit and its CUPTI");
  return {run_program(recording.command, {{kFolderVariable, folder}, {"CUDA_INJECTION64_PATH", recorder}},
                      recording.output_to_error)};
}

/// Returns the search path in `variable` with `first` put at its front.
std::string prefixed(const char* variable, const std::string& first) {
  const char* rest = std::getenv(variable);
  return rest == nullptr || *rest == '\0' ? first : fmt::format("{}:{}", first, rest);
}

Recorded run_without_gpu(const Recording& recording, const fs::path& folder, CaptureWriter& writer) {
  const std::string arch = recording.arch.value_or(kDefaultGpu);
  std::vector<std::string> model_options = {"--arch", arch};
  std::vector<Setting> settings;
  for (const std::string& setting : recording.settings) {
    const auto [key, value] = split_assignment("--set", setting, "KEY=VALUE");
    settings.push_back({key, value});
    model_options.insert(model_options.end(), {"--set", setting});
  }
  Answers answers(load_arch(arch, settings), model_options, recording.command.front(), folder, writer);
  std::optional<Server> server(std::in_place, folder / kSocketFile, answers);

  // The loader splits its variables at spaces and colons, so it gets a link in place of the folder's real name.
  const fs::path stand_in = find_recorder("libsmsp_stand_in.so", "the CUDA Toolkit");
  const fs::path libraries = folder / "lib";
  fs::create_directory_symlink(stand_in.parent_path(), libraries);
  const Ending ending = run_program(recording.command,
                                    {{kFolderVariable, folder},
                                     {"LD_LIBRARY_PATH", prefixed("LD_LIBRARY_PATH", libraries)},
                                     {"LD_PRELOAD", prefixed("LD_PRELOAD", libraries / stand_in.filename())}},
                                    recording.output_to_error);
  server.reset();
  return {.ending = ending, .used_events = answers.gave_times(), .notes = answers.guesses()};
}

}  // namespace

Recorded record(const Recording& recording) try {
  check_destination(recording);
  const ScratchFolder scratch(recording.folder);
  const fs::path& folder = scratch.folder();
  prepare(folder, recording);
  CaptureWriter writer(folder);
  Recorded recorded = recording.no_gpu ? run_without_gpu(recording, folder, writer) : run_on_gpu(recording, folder);

  Counters counters;
  std::memcpy(static_cast<void*>(&counters), read_file(folder / kCountersFile).data(), sizeof counters);
  recorded.launched = counters.launched;
  recorded.matched = counters.matched;
  const JournalContents journal = read_journal(folder / kJournalFile);
  recorded.notes.insert(recorded.notes.end(), journal.notes.begin(), journal.notes.end());
  recorded.launches = journal.launches.size();
  if (journal.launches.empty()) return recorded;

  const CaptureWriter::Written written = writer.write(journal.gpu, journal.launches);
  deliver(written, recording.folder);
  std::set<std::string> kernels;
  for (const nlohmann::json& launch : journal.launches) {
    if (launch.contains("kernel")) kernels.insert(launch["cubin"].dump() + launch["kernel"].dump());
    recorded.library_calls += launch.count("library");
    recorded.measured += launch.count("measured_microseconds");
  }
  recorded.kernels = kernels.size();
  for (const std::string& file : written.contents) recorded.content_bytes += fs::file_size(folder / file);
  if (!writer.failure().empty()) {
    recorded.notes.push_back("Code is kept as cubins, so simulating it needs nvdisasm. " + writer.failure());
  }
  return recorded;
} catch (const fs::filesystem_error& error) {
  throw InputError({error.path2().empty() ? error.path1() : error.path2()}, error.code().message());
}

}  // namespace smsp::record
