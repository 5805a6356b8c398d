#include <algorithm>
#include <cstring>
#include <map>

#include "stand_in/arrays.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/properties.hpp"

namespace smsp::record {
namespace {

using exec::Image;
using exec::Texture;
using TextureObjects = std::map<std::uint64_t, TextureObject>;

bool is_at_most(std::size_t size, cudaDeviceAttr limit) {
  return size <= static_cast<std::size_t>(device_attribute(limit));
}

Image image_in_memory(const void* pointer, const cudaChannelFormatDesc& format) {
  Image image = image_with(format);
  image.address = address_of(pointer);
  require(allocation_at(image.address) != nullptr &&
          image.address % device_attribute(cudaDevAttrTextureAlignment) == 0);
  return image;
}

/// It travels as JSON, which has no infinity.
float finite_level(float level) { return std::min(1000.0F, std::max(-1000.0F, level)); }

Texture texture_of(const Image& image, const cudaTextureDesc& reading) {
  Texture texture{.image = image,
                  .filters = reading.filterMode == cudaFilterModeLinear,
                  .filters_levels = reading.mipmapFilterMode == cudaFilterModeLinear,
                  .normalised_coordinates = reading.normalizedCoords != 0,
                  .normalised_values = reading.readMode == cudaReadModeNormalizedFloat,
                  .srgb = reading.sRGB != 0,
                  .level_bias = finite_level(reading.mipmapLevelBias),
                  .least_level = finite_level(reading.minMipmapLevelClamp),
                  .most_level = finite_level(reading.maxMipmapLevelClamp)};
  std::memcpy(texture.border_bits.data(), reading.borderColor, sizeof reading.borderColor);
  for (std::size_t axis = 0; axis < texture.address_modes.size(); ++axis) {
    require(reading.addressMode[axis] <= cudaAddressModeBorder);
    texture.address_modes[axis] = static_cast<exec::AddressMode>(reading.addressMode[axis]);
  }
  const bool of_floats = image.kind == exec::ChannelKind::floating;
  const bool filters =
      (texture.filters && image.shape != Image::Shape::linear) || (texture.filters_levels && image.levels > 1);
  require(!filters || of_floats || (can_normalise(image) && texture.normalised_values), cudaErrorInvalidFilterSetting);
  require(!texture.normalised_values || can_normalise(image), cudaErrorInvalidNormSetting);
  if (texture.filters && image.shape == Image::Shape::cubes && reading.seamlessCubemap != 0) {
    stop("smsp cannot filter across the edges of a cubemap, as seamlessCubemap asks");
  }
  return texture;
}

std::uint64_t create_object(const Texture& texture, const cudaResourceDesc& resource, const cudaTextureDesc& reading) {
  const std::uint64_t object = ask("texture", texture);
  TextureObject& described = lasting<TextureObjects>()[object];
  copy_resource(described.resource, resource);
  described.reading = reading;
  return object;
}

}  // namespace

Image image_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return object_at<Array>(resource.res.array.array).image;
  if (resource.resType == cudaResourceTypeMipmappedArray)
    return object_at<MipmappedArray>(resource.res.mipmap.mipmap).image;
  if (resource.resType == cudaResourceTypeLinear) {
    Image image = image_in_memory(resource.res.linear.devPtr, resource.res.linear.desc);
    const std::size_t texels = resource.res.linear.sizeInBytes / image.texel_bytes();
    require(is_at_most(texels, cudaDevAttrMaxTexture1DLinearWidth));
    image.shape = Image::Shape::linear;
    image.extent[0] = static_cast<std::uint32_t>(texels);
    return image;
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& [pointer, format, width, height, pitch] = resource.res.pitch2D;
  Image image = image_in_memory(pointer, format);
  require(is_at_most(width, cudaDevAttrMaxTexture2DLinearWidth) &&
          is_at_most(height, cudaDevAttrMaxTexture2DLinearHeight) &&
          is_at_most(pitch, cudaDevAttrMaxTexture2DLinearPitch) &&
          pitch % device_attribute(cudaDevAttrTexturePitchAlignment) == 0);
  image.pitch = pitch;
  image.extent = {static_cast<std::uint32_t>(width), std::max<std::uint32_t>(height, 1), 1};
  return image;
}

std::uint64_t create_texture(const cudaResourceDesc& resource, const cudaTextureDesc& reading, const void* view) {
  if (view != nullptr) stop("smsp has no textures with a resource view");
  return create_object(texture_of(image_of(resource), reading), resource, reading);
}

std::uint64_t create_surface(const cudaResourceDesc& resource) {
  require(resource.resType == cudaResourceTypeArray);
  return create_object({.image = image_of(resource), .is_surface = true}, resource, {});
}

void destroy_texture(std::uint64_t object) {
  if (lasting<TextureObjects>().erase(object) > 0) ask("forget_texture", object);
}

const TextureObject& texture_at(std::uint64_t object) {
  require(lasting<TextureObjects>().contains(object));
  return lasting<TextureObjects>().at(object);
}

void copy_resource(cudaResourceDesc& to, const cudaResourceDesc& from) {
  to.resType = from.resType;
  std::memcpy(&to.res, &from.res, sizeof from.res.pitch2D);
}

}  // namespace smsp::record
