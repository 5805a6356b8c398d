// The runtime's calls for texture objects and surface objects.
#include <algorithm>
#include <cstring>
#include <map>

#include "stand_in/arrays.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/properties.hpp"

using namespace smsp::record;
using smsp::exec::Image;
using smsp::exec::Texture;

namespace {

/// What the program gave for an object.
struct Described {
  cudaResourceDesc resource{};
  cudaTextureDesc reading{};
};

std::map<std::uint64_t, Described>& described_objects() {
  static auto* const objects = new std::map<std::uint64_t, Described>;
  return *objects;
}

const Described& described(std::uint64_t object) {
  require(described_objects().contains(object));
  return described_objects().at(object);
}

/// The struct is longer in CUDA 13 than in 12, so only the members of both are copied.
void copy_resource(cudaResourceDesc& to, const cudaResourceDesc& from) {
  to.resType = from.resType;
  std::memcpy(&to.res, &from.res, sizeof from.res.pitch2D);
}

bool is_within(std::size_t size, cudaDeviceAttr limit) {
  return size <= static_cast<std::size_t>(device_attribute(limit));
}

Image image_in_memory(const void* pointer, const cudaChannelFormatDesc& format) {
  Image image = image_with(format);
  image.address = address_of(pointer);
  require(kind_of(pointer) && image.address % device_attribute(cudaDevAttrTextureAlignment) == 0);
  return image;
}

Image image_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return array_of(resource.res.array.array).image;
  if (resource.resType == cudaResourceTypeMipmappedArray) return array_of(resource.res.mipmap.mipmap).image;
  if (resource.resType == cudaResourceTypeLinear) {
    Image image = image_in_memory(resource.res.linear.devPtr, resource.res.linear.desc);
    const std::size_t texels = resource.res.linear.sizeInBytes / image.texel_bytes();
    require(is_within(texels, cudaDevAttrMaxTexture1DLinearWidth));
    image.shape = Image::Shape::linear;
    image.extent[0] = static_cast<std::uint32_t>(texels);
    return image;
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& [pointer, format, width, height, pitch] = resource.res.pitch2D;
  Image image = image_in_memory(pointer, format);
  require(is_within(width, cudaDevAttrMaxTexture2DLinearWidth) &&
          is_within(height, cudaDevAttrMaxTexture2DLinearHeight) &&
          is_within(pitch, cudaDevAttrMaxTexture2DLinearPitch) &&
          pitch % device_attribute(cudaDevAttrTexturePitchAlignment) == 0);
  image.pitch = pitch;
  image.extent = {static_cast<std::uint32_t>(width), std::max<std::uint32_t>(height, 1), 1};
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
    texture.address_modes[axis] = static_cast<smsp::exec::AddressMode>(reading.addressMode[axis]);
  }
  const bool of_floats = image.kind == smsp::exec::ChannelKind::floating;
  const bool can_normalise = !of_floats && image.channel_bytes < 4;
  const bool filters =
      (texture.filters && image.shape != Image::Shape::linear) || (texture.filters_levels && image.levels > 1);
  require(!filters || of_floats || (can_normalise && texture.normalised_values), cudaErrorInvalidFilterSetting);
  require(!texture.normalised_values || can_normalise, cudaErrorInvalidNormSetting);
  if (texture.filters && image.shape == Image::Shape::cubes && reading.seamlessCubemap != 0) {
    stop("smsp cannot filter across the edges of a cubemap, as seamlessCubemap asks");
  }
  return texture;
}

std::uint64_t create_object(const Texture& texture, const cudaResourceDesc& resource, const cudaTextureDesc& reading) {
  const std::uint64_t object = ask("texture", texture);
  copy_resource(described_objects()[object].resource, resource);
  described_objects()[object].reading = reading;
  return object;
}

}  // namespace

extern "C" {

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* pTexObject, const cudaResourceDesc* pResDesc,
                                    const cudaTextureDesc* pTexDesc, const cudaResourceViewDesc* pResViewDesc) {
  return api([&] {
    if (pResViewDesc != nullptr) stop("smsp has no textures with a cudaResourceViewDesc");
    require(pTexObject != nullptr && pResDesc != nullptr && pTexDesc != nullptr);
    *pTexObject = create_object(texture_of(image_of(*pResDesc), *pTexDesc), *pResDesc, *pTexDesc);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* pSurfObject, const cudaResourceDesc* pResDesc) {
  return api([&] {
    require(pSurfObject != nullptr && result(pResDesc).resType == cudaResourceTypeArray);
    *pSurfObject = create_object({.image = image_of(*pResDesc), .is_surface = true}, *pResDesc, {});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return api([&] {
    if (described_objects().erase(texObject) > 0) ask("forget_texture", texObject);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject) { return cudaDestroyTextureObject(surfObject); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* pResDesc, cudaTextureObject_t texObject) {
  return api([&] { copy_resource(result(pResDesc), described(texObject).resource); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* pResDesc, cudaSurfaceObject_t surfObject) {
  return cudaGetTextureObjectResourceDesc(pResDesc, surfObject);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* pTexDesc, cudaTextureObject_t texObject) {
  return api([&] { result(pTexDesc) = described(texObject).reading; });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* maxWidthInElements, const cudaChannelFormatDesc*, int) {
  return api([&] { result(maxWidthInElements) = device_attribute(cudaDevAttrMaxTexture1DLinearWidth); });
}
}
