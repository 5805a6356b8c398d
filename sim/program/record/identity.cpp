#include "program/record/identity.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "program/record/file_names.hpp"

namespace smsp::record {
namespace {

/// Returns what stands for the pointer in the kind: which of the operation's arrays it is, and its alignment.
nlohmann::json note_pointer(std::uint64_t pointer, Identity& identity) {
  constexpr std::uint64_t kAlignment = 512;
  if (std::ranges::count(identity.pointers, pointer) == 0) identity.pointers.push_back(pointer);
  return {std::ranges::find(identity.pointers, pointer) - identity.pointers.begin(), pointer % kAlignment};
}

std::optional<std::uint64_t> offset_in(const nlohmann::json& buffer, std::uint64_t pointer) {
  const std::uint64_t offset = pointer - buffer.at("address").get<std::uint64_t>();
  return offset < buffer.at("bytes").get<std::uint64_t>() ? std::optional(offset) : std::nullopt;
}

void take_out_pointers(nlohmann::json& launch, Identity& identity) {
  std::string parameters = boost::algorithm::unhex(launch.at("parameters").get<std::string>());
  const nlohmann::json buffers = std::exchange(launch["buffers"], {});
  const nlohmann::json contents = std::exchange(launch["contents"], {});
  std::uint64_t word = 0;
  for (std::size_t offset = 0; offset + sizeof word <= parameters.size(); offset += sizeof word) {
    std::memcpy(&word, &parameters[offset], sizeof word);
    if (word == 0) continue;
    const auto buffer = std::find_if(buffers.begin(), buffers.end(),
                                     [&](const nlohmann::json& each) { return offset_in(each, word).has_value(); });
    if (buffer == buffers.end() || buffer->contains("host")) continue;
    launch["buffers"].push_back({offset, note_pointer(word, identity)});
    parameters.replace(offset, sizeof word, sizeof word, '\0');
  }
  launch["parameters"] = hash_of(parameters);
  for (const nlohmann::json& content : contents) {
    const nlohmann::json& buffer = buffers.at(content[0].get<std::size_t>());
    nlohmann::json offsets;
    for (std::size_t index = 0; index < identity.pointers.size(); ++index) {
      if (const auto offset = offset_in(buffer, identity.pointers[index])) offsets.push_back({index, *offset});
    }
    launch["contents"].push_back(nlohmann::json::array({content[1], offsets.is_null() ? buffer : offsets}));
  }
}

}  // namespace

Identity identity_of(const nlohmann::json& work, const std::string& arch_hash) {
  Identity identity;
  nlohmann::json kind = work;
  if (work.contains("kernel")) {
    take_out_pointers(kind, identity);
  } else {
    for (nlohmann::json& buffer : kind["buffers"]) buffer["address"] = note_pointer(buffer["address"], identity);
    for (const char* key : {"source", "destination"}) {
      if (kind.contains(key)) kind[key] = note_pointer(kind[key], identity);
    }
  }
  identity.kind = hash_of(arch_hash + kind.dump());
  identity.hash = hash_of(identity.kind + nlohmann::json(identity.pointers).dump());
  return identity;
}

}  // namespace smsp::record
