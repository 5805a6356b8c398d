// A CUDA array is ordinary device memory with its rows one after another. Arrays and textures are described in the
// runtime's terms, which can say all that the driver's can. Each function throws a Refusal as CUDA would.
#pragma once

#include <driver_types.h>
#include <texture_types.h>

#include <memory>
#include <vector>

#include "exec/compute/texture.hpp"
#include "stand_in/handles.hpp"

namespace smsp::record {

struct Array {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  exec::Image image;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  ///< as the program gave it, with zeros for the dimensions that it lacks
  unsigned flags = 0;
  bool is_level = false;  ///< of a mipmapped array, which owns its memory
};

struct MipmappedArray {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  exec::Image image;
  std::vector<Handle> levels;
};

/// An image of one texel.
exec::Image image_with(const cudaChannelFormatDesc& format);
exec::Image image_of(const cudaResourceDesc& resource);

/// Whether its texels can be read as floats of at most 1.
inline bool can_normalise(const exec::Image& image) {
  return image.kind != exec::ChannelKind::floating && image.channel_bytes < 4;
}

Handle create_array(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags);
Handle create_mipmapped_array(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags,
                              unsigned levels);
void destroy_array(const void* handle);
void destroy_mipmapped_array(const void* handle);

/// What the program gave for a texture object or a surface object.
struct TextureObject {
  cudaResourceDesc resource{};
  cudaTextureDesc reading{};
};

std::uint64_t create_texture(const cudaResourceDesc& resource, const cudaTextureDesc& reading, const void* view);
std::uint64_t create_surface(const cudaResourceDesc& resource);
void destroy_texture(std::uint64_t object);
const TextureObject& texture_at(std::uint64_t object);

/// The struct is longer in CUDA 13 than in 12, so only the members of both are copied.
void copy_resource(cudaResourceDesc& to, const cudaResourceDesc& from);

}  // namespace smsp::record
