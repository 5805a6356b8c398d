// A launch as typed data. Flags, a capture and the library's callers are ways to build one.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sass/isa/dim3.hpp"
#include "sass/isa/tensor_map.hpp"

namespace smsp {

/// Bytes that are known, or null. Many launches of a capture share them.
using Content = std::shared_ptr<const std::string>;

struct Argument {
  enum class Kind : std::uint8_t {
    scalar,
    pointer,         ///< to a buffer of its own
    opaque,          ///< a struct
    tensor_map,      ///< of a tensor in a buffer of its own
    parameter_area,  ///< all parameters at once, as the driver laid them out
  };
  Kind kind = Kind::scalar;
  int bytes = 4;
  int alignment = 4;
  std::uint64_t bits = 0;                     ///< a scalar's value
  std::optional<std::uint64_t> buffer_bytes;  ///< the size of the buffer
  Content content;                            ///< of a pointer's buffer, or else of the argument itself
  std::optional<TensorMap> map;               ///< all but its address
};

/// An allocation in device memory.
struct Buffer {
  std::uint64_t address = 0;
  std::optional<std::uint64_t> bytes;
  Content content;       ///< of its first bytes, before the launch
  bool on_host = false;  ///< kernels reach it over the link to the host
};

/// Where the texels of a texture object or a surface object lie.
struct TextureLayout {
  std::uint64_t address = 0;
  std::array<std::uint32_t, 3> extent{1, 1, 1};  ///< width, height, and slices or layers
  std::uint64_t pitch = 0;                       ///< of pitched memory; the rows of an array have none
  std::uint32_t texel_bytes = 4;
  bool normalised = false;  ///< its coordinates go from 0 to 1

  [[nodiscard]] std::uint64_t row_bytes() const { return std::uint64_t{extent[0]} * texel_bytes; }
};

using TextureLayouts = std::map<std::uint32_t, TextureLayout>;  ///< by object

/// What the host has written to __constant__ variables.
struct ConstantWrite {
  int bank = 0;
  int offset = 0;
  Content content;
};

enum class AccessPattern : std::uint8_t { coalesced, broadcast, random };

/// What the user says about branches and addresses that depend on unknown data, by instruction address.
struct DataBehaviour {
  std::map<std::uint64_t, std::uint64_t> trips;
  std::map<std::uint64_t, double> share_taken;
  std::map<std::uint64_t, AccessPattern> access;
};

struct Launch {
  std::optional<Dim3> grid;  ///< default: one block for each SM, in whole clusters
  Dim3 block;
  std::optional<int> shared_bytes;  ///< static and dynamic; default: the program's, or what its accesses reach
  std::optional<int> registers;     ///< default: the program's, or else from the highest one used
  std::vector<Argument> arguments;
  DataBehaviour data;
  std::optional<Dim3> cluster;  ///< default: the program's, or else one block
  bool cooperative = false;
  std::optional<int> carveout_percent;  ///< cudaFuncAttributePreferredSharedMemoryCarveout
  std::vector<Buffer> buffers;          ///< those that the arguments' own bytes point to
  std::vector<ConstantWrite> constants;
  TextureLayouts textures;
};

}  // namespace smsp
