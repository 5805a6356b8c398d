#include "common/launch.hpp"

#include <boost/algorithm/hex.hpp>
#include <cstring>
#include <set>

namespace smsp::record {
namespace {

nlohmann::json buffers_of(const LaunchRecord& launch) {
  nlohmann::json buffers = nlohmann::json::array();
  for (const Buffer& buffer : launch.buffers) buffers.push_back({{"address", buffer.address}, {"bytes", buffer.bytes}});
  return buffers;
}

}  // namespace

nlohmann::json to_json(const LaunchRecord& launch) {
  nlohmann::json json = {{"kernel", launch.kernel},
                         {"cubin", launch.cubin},
                         {"grid", launch.grid},
                         {"block", launch.block},
                         {"cluster", launch.cluster.value_or(Sizes{1, 1, 1})},
                         {"cooperative", launch.cooperative},
                         {"registers", launch.registers},
                         {"static_shared_bytes", launch.static_shared_bytes},
                         {"dynamic_shared_bytes", launch.dynamic_shared_bytes},
                         {"parameters", boost::algorithm::hex_lower(launch.parameters)},
                         {"buffers", buffers_of(launch)}};
  if (launch.programmatic) json["programmatic"] = true;
  if (launch.shared_carveout_percent >= 0) json["shared_carveout_percent"] = launch.shared_carveout_percent;
  return json;
}

nlohmann::json to_library_call(const LaunchRecord& launch, std::string_view library) {
  return {{"name", launch.kernel}, {"library", library}, {"buffers", buffers_of(launch)}};
}

std::vector<std::uint64_t> possible_pointers(std::string_view bytes) {
  constexpr std::uint64_t kLowest = std::uint64_t{1} << 32;
  constexpr std::uint64_t kHighest = std::uint64_t{1} << 57;
  std::set<std::uint64_t> found;
  std::uint64_t value = 0;
  for (std::size_t offset = 0; offset + sizeof value <= bytes.size(); offset += sizeof value) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    if (value >= kLowest && value < kHighest) found.insert(value);
  }
  return {found.begin(), found.end()};
}

}  // namespace smsp::record
