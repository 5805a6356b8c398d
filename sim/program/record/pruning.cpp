#include "program/record/pruning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <variant>

#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "program/record/cubin.hpp"
#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "program/record/needs.hpp"
#include "program/record/protocol.hpp"
#include "sass/input/read.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace smsp::record {
namespace {

using nlohmann::json;

CapturedLaunch as_captured(const json& launch, CaptureWriter& writer) {
  if (!writer.failure().empty()) throw InputError(writer.failure());
  return read_capture(writer.write("", {launch}).capture).launches.front();
}

Program program_of(const CapturedLaunch& captured) {
  if (captured.fault) throw InputError(*captured.fault);
  Program program = smsp::read_file(captured.code, {.kernel = captured.kernel}).kernels.front().program;
  program.shared_bytes = captured.static_shared_bytes;
  return program;
}

std::shared_ptr<const CompiledKernel> compiled(Program program, const Arch& arch) {
  check_opcodes(program, arch);
  return std::make_shared<const CompiledKernel>(std::move(program), arch);
}

bool has_data(const json& launch) { return launch.contains("contents") || launch.contains("constants"); }

std::string stored(const std::filesystem::path& blobs, std::string_view bytes) {
  std::string name = blob_name(bytes);
  if (!std::filesystem::exists(blobs / name)) write_file(blobs / name, bytes);
  return name;
}

/// `heads` gives the blob that takes the place of each blob that some launch needs.
void keep_only(const Needs& needs, const std::map<std::string, std::string>& heads, json& launch) {
  json contents;
  for (const json& content : launch["contents"]) {
    const std::size_t buffer = content[0];
    if (needs.bytes[buffer] > 0) {
      contents.push_back({buffer, heads.at(content[1])});
    } else {
      launch["buffers"][buffer]["known_bytes"] = 0;
    }
  }
  launch["contents"] = std::move(contents);
  json constants;
  for (std::size_t index = 0; index < needs.constants.size(); ++index) {
    if (needs.constants[index]) constants.push_back(launch["constants"][index]);
  }
  launch.erase("constants");
  if (!constants.empty()) launch["constants"] = std::move(constants);
}

using Outcome = std::variant<Needs, InputError>;

/// A content is cut once, for the launch that needs most of it, so that launches still share their files.
void cut_contents(const std::vector<json*>& launches, const std::vector<Outcome>& outcomes,
                  const std::filesystem::path& blobs) {
  std::map<std::string, std::uint64_t> longest;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const auto* needs = std::get_if<Needs>(&outcomes[index]);
    if (needs == nullptr) continue;
    for (const json& content : (*launches[index])["contents"]) {
      std::uint64_t& bytes = longest[content[1]];
      bytes = std::max(bytes, needs->bytes[content[0]]);
    }
  }
  std::map<std::string, std::string> heads;
  for (const auto& [blob, bytes] : longest) {
    if (bytes > 0) heads[blob] = stored(blobs, read_file(blobs / blob).substr(0, bytes));
  }
  for (std::size_t index = 0; index < launches.size(); ++index) {
    if (const auto* needs = std::get_if<Needs>(&outcomes[index])) keep_only(*needs, heads, *launches[index]);
  }
}

std::optional<std::string> failures_in_words(const std::vector<Outcome>& outcomes) {
  const auto failed = [](const Outcome& outcome) { return std::holds_alternative<InputError>(outcome); };
  const auto first = std::ranges::find_if(outcomes, failed);
  if (first == outcomes.end()) return std::nullopt;
  return fmt::format(
      "The code of {} of the launches could not be examined, so they keep all the data that was recorded: {}",
      grouped(std::ranges::count_if(outcomes, failed)), std::get<InputError>(*first).message());
}

}  // namespace

Pruner::Pruner(std::filesystem::path folder, CaptureWriter& writer, std::optional<Arch> arch)
    : folder_(std::move(folder)), writer_(writer), own_arch_(std::move(arch)) {}

const Arch& Pruner::arch_of(const std::string& gpu, const std::string& target) {
  if (own_arch_) return *own_arch_;
  const std::optional<std::string> named = gpu.empty() ? std::nullopt : card_named(gpu);
  const std::string card = named ? *named : card_for_target(target);
  const std::scoped_lock lock(mutex_);
  if (!cards_.contains(card)) cards_.emplace(card, load_arch(card));
  return cards_.at(card);
}

Steering Pruner::steering(const json& launch) {
  const CapturedLaunch captured = as_captured(launch, writer_);
  const Program program = program_of(captured);
  const Arch& arch = arch_of("", program.target);
  Steering steering = steering_of(compiled(program, arch), captured.launch, arch);
  for (const auto& [bank, data] : program.constants) {
    for (const auto& [offset, name] : data.symbols) {
      const Slot slot(bank, offset);
      if (std::ranges::any_of(steering.origins, [&](const std::set<Slot>& slots) { return slots.contains(slot); }))
        steering.variables[slot] = name;
    }
  }
  return steering;
}

Extents Pruner::extents(const json& launch) {
  const CapturedLaunch captured = as_captured(launch, writer_);
  const Program program = program_of(captured);
  const Arch& arch = arch_of("", program.target);
  return extents_of(compiled(program, arch), captured.launch, arch);
}

/// The stored code lacks the first values of __constant__ variables, so a launch that has no later value gets those.
void Pruner::add_initializers(std::vector<json>& launches) const {
  std::map<std::string, json> by_cubin;
  for (json& launch : launches) {
    if (!launch.contains("cubin")) continue;
    const auto [entry, is_new] = by_cubin.try_emplace(launch["cubin"]);
    if (is_new) {
      const std::string image = read_file(folder_ / kBlobFolder / entry->first);
      for (const auto& [name, variable] : read_cubin(image).variables) {
        if (!variable.constant || !variable.initializer) continue;
        const std::string bytes = image.substr(*variable.initializer, variable.extent.bytes);
        if (bytes.find_first_not_of('\0') == std::string::npos) continue;
        entry->second.push_back({{"bank", kUserBank},
                                 {"offset", variable.extent.offset},
                                 {"content", stored(folder_ / kBlobFolder, bytes)}});
      }
    }
    for (const json& initial : entry->second) {
      const auto is_same = [&](const json& other) {
        return other["bank"] == kUserBank && other["offset"] == initial["offset"];
      };
      json& constants = launch["constants"];
      if (std::none_of(constants.begin(), constants.end(), is_same)) constants.push_back(initial);
    }
  }
}

std::optional<std::string> Pruner::prune(JournalContents& journal) {
  add_initializers(journal.launches);
  std::vector<json*> launches;
  std::vector<json> copies;
  for (json& launch : journal.launches) {
    if (!has_data(launch)) continue;
    launches.push_back(&launch);
    copies.push_back(launch);
  }
  if (launches.empty()) return std::nullopt;
  const json devices = journal.devices.empty() ? json::object() : json{{"devices", journal.devices}};
  const Capture capture = read_capture(writer_.write(journal.gpu, copies, devices).capture);

  // Each kernel is compiled once for each device, and its launches are then examined side by side.
  std::map<std::tuple<std::filesystem::path, std::string, std::size_t>, std::vector<std::size_t>> by_kernel;
  for (std::size_t index = 0; index < capture.launches.size(); ++index) {
    const CapturedLaunch& captured = capture.launches[index];
    if (captured.first_alike == index) by_kernel[{captured.code, captured.kernel, captured.device}].push_back(index);
  }
  std::vector<Outcome> outcomes(launches.size());
  for_each_index(by_kernel.size(), [&](std::size_t group) {
    const std::vector<std::size_t>& indices = std::next(by_kernel.begin(), static_cast<std::ptrdiff_t>(group))->second;
    try {
      const CapturedLaunch& first = capture.launches[indices.front()];
      Program program = program_of(first);
      const Arch& arch = arch_of(capture.devices[first.device], program.target);
      const auto kernel = compiled(std::move(program), arch);
      for_each_index(indices.size(), [&](std::size_t each) {
        const Launch& launch = capture.launches[indices[each]].launch;
        try {
          outcomes[indices[each]] = needs_of(kernel, launch, arch);
        } catch (const InputError& error) {
          outcomes[indices[each]] = error;
        }
      });
    } catch (const InputError& error) {
      for (const std::size_t index : indices) outcomes[index] = error;
    }
  });
  for (std::size_t index = 0; index < outcomes.size(); ++index)
    outcomes[index] = outcomes[capture.launches[index].first_alike];
  cut_contents(launches, outcomes, folder_ / kBlobFolder);
  return failures_in_words(outcomes);
}

}  // namespace smsp::record
