// One kernel launch, as both recorders describe it.
#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smsp::record {

using Sizes = std::array<std::uint32_t, 3>;

struct Buffer {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

struct LaunchRecord {
  std::string kernel;
  std::string cubin;  ///< a blob of the journal
  Sizes grid{1, 1, 1};
  Sizes block{1, 1, 1};
  std::optional<Sizes> cluster;
  bool cooperative = false;
  bool programmatic = false;
  int registers = 0;
  int static_shared_bytes = 0;
  std::uint64_t dynamic_shared_bytes = 0;
  int shared_carveout_percent = -1;  ///< negative where the driver chooses
  std::string parameters;            ///< their bytes
  std::vector<Buffer> buffers;
};

/// The keys of the capture format, with "cubin" in place of "code".
nlohmann::json to_json(const LaunchRecord& launch);

/// The keys of a library call in the capture format.
nlohmann::json to_library_call(const LaunchRecord& launch, std::string_view library);

/// The aligned 8-byte values that are in the range of addresses, in ascending order and each once.
std::vector<std::uint64_t> possible_pointers(std::string_view bytes);

}  // namespace smsp::record
