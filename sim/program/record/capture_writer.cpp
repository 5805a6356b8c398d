#include "program/record/capture_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <mutex>

#include "program/record/files.hpp"
#include "program/record/listing.hpp"
#include "program/record/protocol.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace smsp::record {
namespace {

using nlohmann::json;

/// The keys that tell most about a launch come first on its line.
std::string line_of(json launch) {
  nlohmann::ordered_json ordered;
  for (const char* key : {"kernel", "name", "library", "code", "grid", "block", "cluster", "measured_microseconds"}) {
    if (!launch.contains(key)) continue;
    ordered[key] = launch[key];
    launch.erase(key);
  }
  ordered.update(launch);
  return ordered.dump();
}

}  // namespace

JournalContents read_journal(const std::filesystem::path& file) {
  JournalContents contents;
  std::map<std::uint64_t, json> launches;
  std::ifstream stream(file);
  for (std::string text; std::getline(stream, text);) {
    json line = json::parse(text, nullptr, false);
    if (line.contains("index")) {
      json& launch = launches[line["index"]];
      line["id"] = line["index"];
      line.erase("index");
      launch.update(line);
    } else if (line.contains("gpu")) {
      contents.gpu = line["gpu"];
    } else if (line.contains("note") && std::ranges::count(contents.notes, line["note"].get<std::string>()) == 0) {
      contents.notes.push_back(line["note"]);
    }
  }
  for (auto& [index, launch] : launches) {
    if (launch.contains("kernel") || launch.contains("library")) contents.launches.push_back(std::move(launch));
  }
  return contents;
}

CaptureWriter::CaptureWriter(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directory(folder_ / kCodeFolder);
}

void CaptureWriter::disassemble(const std::set<Key>& keys) {
  std::vector<Key> waiting;
  std::ranges::copy_if(keys, std::back_inserter(waiting), [&](const Key& key) { return !code_.contains(key); });
  std::mutex mutex;
  for_each_index(waiting.size(), [&](std::size_t index) {
    const auto& [blob, kernel] = waiting[index];
    const std::filesystem::path cubin = folder_ / kBlobFolder / blob;
    std::string code;
    std::string failure;
    std::string name;
    try {
      code = listing_of(cubin, kernel);
      name = fmt::format("{}/{:016x}.sass", kCodeFolder, std::hash<std::string>{}(code));
    } catch (const InputError& error) {
      failure = error.what();
      code = read_file(cubin);
      name = fmt::format("{}/{:016x}.cubin", kCodeFolder, std::hash<std::string>{}(code));
    }
    const std::scoped_lock lock(mutex);
    write_file(folder_ / name, code);
    code_[waiting[index]] = name;
    if (failure_.empty()) failure_ = failure;
  });
}

const std::string& CaptureWriter::code_of(const std::string& cubin, const std::string& kernel) {
  disassemble({{cubin, kernel}});
  return code_.at({cubin, kernel});
}

CaptureWriter::Written CaptureWriter::write(const std::string& gpu, const std::vector<json>& launches) {
  std::set<Key> keys;
  for (const json& launch : launches) {
    if (launch.contains("kernel")) keys.emplace(launch.at("cubin"), launch.at("kernel"));
  }
  disassemble(keys);

  Written written{folder_ / kCaptureFile};
  const auto content_path = [&](const std::string& blob) {
    return *written.contents.insert(fmt::format("{}/{}", kBlobFolder, blob)).first;
  };
  std::vector<std::string> lines;
  std::vector<std::string> library_calls;
  for (json launch : launches) {
    const bool has_code = launch.contains("kernel");
    if (has_code) launch["code"] = *written.code.insert(code_.at({launch["cubin"], launch["kernel"]})).first;
    for (json& buffer : launch["buffers"]) {
      buffer["address"] = fmt::format("{:#x}", buffer["address"].get<std::uint64_t>());
    }
    for (const json& content : launch["contents"]) {
      launch["buffers"].at(content[0].get<std::size_t>())["content"] = content_path(content[1]);
    }
    if (launch.contains("constants")) {
      for (json& constant : launch["constants"]) constant["content"] = content_path(constant["content"]);
    }
    launch.erase("cubin");
    launch.erase("contents");
    (has_code ? lines : library_calls).push_back(line_of(std::move(launch)));
  }
  std::string text =
      fmt::format("{{\"version\": 1, \"gpu\": {}, \"launches\": [\n{}\n]", json(gpu).dump(), fmt::join(lines, ",\n"));
  if (!library_calls.empty()) text += fmt::format(", \"library_calls\": [\n{}\n]", fmt::join(library_calls, ",\n"));
  write_file(written.capture, text + "}\n");
  return written;
}

}  // namespace smsp::record
