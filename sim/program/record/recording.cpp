#include "program/record/recording.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <limits>

#include "arch/load.hpp"
#include "program/record/capture_writer.hpp"
#include "program/record/child.hpp"
#include "program/record/destination.hpp"
#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "program/record/protocol.hpp"
#include "program/record/pruning.hpp"
#include "program/record/saving.hpp"
#include "program/record/server.hpp"
#include "program/record/session.hpp"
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

void prepare(const fs::path& folder, const Recording& recording) {
  // The first finds other data in L2 than the second.
  constexpr std::uint64_t kFewRepeats = 3;
  const Settings settings = {
      .kernels = recording.kernels,
      .skip = recording.skip.value_or(0),
      .count = recording.count.value_or(kDefaultCount),
      .repeats = recording.keeps_repeats ? std::numeric_limits<std::uint64_t>::max() : kFewRepeats,
      .profiler_range = recording.profiler_range,
      .content_bytes = recording.content_bytes.value_or(recording.no_gpu ? kDefaultContentBytes : kSmallBufferBytes),
      .steering_bytes = recording.content_bytes ? 0 : kDefaultContentBytes,
      .no_library_code = recording.no_library_code,
      .folders = cupti_folders()};
  write_file(folder / kSettingsFile, nlohmann::json(settings).dump());
  write_file(folder / kCountersFile, std::string(sizeof(Counters), '\0'));
  write_file(folder / kJournalFile, "");
  fs::create_directory(folder / kBlobFolder);
  reserve_room(folder);
}

/// The recorder on a GPU asks which data is worth copying.
class SteeringAnswers final : public Conversation {
 public:
  explicit SteeringAnswers(Pruner& pruner) : pruner_(pruner) {}

  nlohmann::json reply_to(const nlohmann::json& question) override {
    if (question.contains("extents")) return {{"answer", pruner_.extents(question["extents"])}};
    return {{"answer", pruner_.steering(question.at("steering"))}};
  }

 private:
  Pruner& pruner_;
};

Recorded run_on_gpu(const Recording& recording, const fs::path& folder, Pruner& pruner, const Tell& tell) {
  const fs::path recorder = find_recorder("libsmsp_cupti.so", "the CUDA Toolkit and its CUPTI");
  const Server server(folder / kSocketFile, [&](const Channel&) { return std::make_unique<SteeringAnswers>(pruner); });
  return {run_program(recording, {{kFolderVariable, folder}, {"CUDA_INJECTION64_PATH", recorder}}, server, tell)};
}

/// Returns the search path in `variable` with `first` put at its front.
std::string prefixed(const char* variable, const std::string& first) {
  const char* rest = std::getenv(variable);
  return rest == nullptr || *rest == '\0' ? first : fmt::format("{}:{}", first, rest);
}

std::vector<Setting> settings_of(const Recording& recording) {
  std::vector<Setting> settings;
  for (const std::string& setting : recording.settings) {
    const auto [key, value] = split_assignment("--set", setting, "KEY=VALUE");
    settings.push_back({key, value});
  }
  return settings;
}

device::ContextOptions context_options_of(const Recording& recording) {
  using device::Values;
  const std::uint64_t content_bytes = recording.content_bytes.value_or(0);
  return {.values = recording.no_values    ? Values::none
                    : recording.all_values ? Values::all
                                           : Values::on_demand,
          // The program's times rest on the contents, even where the capture is to keep less.
          .content_bytes = std::max(content_bytes, kDefaultContentBytes),
          .any_content_bytes = content_bytes};
}

Recorded run_without_gpu(const Recording& recording, const Arch& arch, const fs::path& folder, CaptureWriter& writer,
                         const Tell& tell, const MakeTimer& make_timer) {
  VirtualGpu gpu{arch,
                 folder,
                 context_options_of(recording),
                 Kernels(arch, recording.command.front(), folder, writer),
                 tell,
                 make_timer,
                 hash_of(arch_as_text(recording.arch.value_or(kDefaultGpu), settings_of(recording)))};
  std::optional<Server> server(std::in_place, folder / kSocketFile,
                               [&](const Channel& channel) { return std::make_unique<Session>(channel, gpu); });

  // The loader splits its variables at spaces and colons, so it gets a link in place of the folder's real name.
  const fs::path stand_in = find_recorder("libsmsp_stand_in.so", "the CUDA Toolkit");
  const fs::path libraries = folder / "lib";
  fs::create_directory_symlink(stand_in.parent_path(), libraries);
  const std::string preloaded = libraries / stand_in.filename();
  // An RPATH, such as PyTorch's, would find the real runtime before any search path finds these.
  const std::string runtimes = fmt::format("{0}/libcudart.so.13:{0}/libcudart.so.12", libraries.string());
  const Ending ending = run_program(recording,
                                    {{kFolderVariable, folder},
                                     {kParentVariable, std::to_string(getpid())},
                                     {"LD_LIBRARY_PATH", prefixed("LD_LIBRARY_PATH", libraries)},
                                     {"LD_PRELOAD", prefixed("LD_PRELOAD", preloaded + ':' + runtimes)},
                                     {"NVTX_INJECTION64_PATH", preloaded}},
                                    *server, tell);
  if (ending.signal == 0) server->finish();
  server.reset();
  return {.ending = ending, .used_events = gpu.has_used_events, .values = gpu.counts};
}

}  // namespace

Recorded record(const Recording& recording, const Tell& tell, const MakeTimer& make_timer) try {
  const Destination destination(recording.folder, recording.replace);
  const ScratchFolder scratch(recording.folder);
  const fs::path& folder = scratch.folder();
  prepare(folder, recording);
  CaptureWriter writer(folder, recording.content_bytes.value_or(0) > 0, recording.import_source);
  const std::optional<Arch> arch =
      recording.no_gpu ? std::optional(load_arch(recording.arch.value_or(kDefaultGpu), settings_of(recording)))
                       : std::nullopt;
  Pruner pruner(folder, writer, arch);
  Recorded recorded = arch ? run_without_gpu(recording, *arch, folder, writer, tell, make_timer)
                           : run_on_gpu(recording, folder, pruner, tell);
  save(recording, folder, writer, recording.content_bytes ? nullptr : &pruner, destination, recorded);
  return recorded;
} catch (const fs::filesystem_error& error) {
  throw InputError({error.path2().empty() ? error.path1() : error.path2()}, error.code().message());
}

}  // namespace smsp::record
