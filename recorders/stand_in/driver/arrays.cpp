// The driver's calls for arrays, texture objects and surface objects.
#include "stand_in/arrays.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"

using namespace smsp::record;

namespace {

struct DriverFormat {
  CUarray_format name;
  cudaChannelFormatKind kind;
  int bits;
};

constexpr auto kDriverFormats = std::to_array<DriverFormat>({
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
});

cudaChannelFormatDesc channels_of(CUarray_format name, unsigned count) {
  const auto* format = std::ranges::find(kDriverFormats, name, &DriverFormat::name);
  if (format == kDriverFormats.end())
    stop("smsp has no arrays or textures of normalised, compressed or planar formats");
  require(count == 1 || count == 2 || count == 4);
  return {format->bits, count > 1 ? format->bits : 0, count > 2 ? format->bits : 0, count > 2 ? format->bits : 0,
          format->kind};
}

CUDA_ARRAY3D_DESCRIPTOR descriptor_of(const Array& array) {
  const auto* format = std::ranges::find_if(kDriverFormats, [&](const DriverFormat& each) {
    return each.kind == array.format.f && each.bits == array.format.x;
  });
  return {array.extent.width, array.extent.height, array.extent.depth, format->name, array.image.channels, array.flags};
}

cudaResourceDesc runtime_resource(const CUDA_RESOURCE_DESC& given) {
  cudaResourceDesc resource{static_cast<cudaResourceType>(given.resType)};
  if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& [address, format, channels, bytes] = given.res.linear;
    resource.res.linear = {pointer_to(address), channels_of(format, channels), bytes};
  } else if (given.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& [address, format, channels, width, height, pitch] = given.res.pitch2D;
    resource.res.pitch2D = {pointer_to(address), channels_of(format, channels), width, height, pitch};
  } else {
    resource.res.array.array = Handle{given.res.array.hArray};
  }
  return resource;
}

/// The driver reads small integers as floats unless it is told not to, and the runtime only if it is told to.
cudaTextureDesc runtime_reading(const CUDA_TEXTURE_DESC& given, const smsp::exec::Image& image) {
  const auto has = [&](unsigned flag) { return (given.flags & flag) != 0 ? 1 : 0; };
  const bool normalises = has(CU_TRSF_READ_AS_INTEGER) == 0 && can_normalise(image);
  cudaTextureDesc reading{.filterMode = static_cast<cudaTextureFilterMode>(given.filterMode),
                          .readMode = normalises ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                          .sRGB = has(CU_TRSF_SRGB),
                          .normalizedCoords = has(CU_TRSF_NORMALIZED_COORDINATES),
                          .maxAnisotropy = given.maxAnisotropy,
                          .mipmapFilterMode = static_cast<cudaTextureFilterMode>(given.mipmapFilterMode),
                          .mipmapLevelBias = given.mipmapLevelBias,
                          .minMipmapLevelClamp = given.minMipmapLevelClamp,
                          .maxMipmapLevelClamp = given.maxMipmapLevelClamp,
                          .seamlessCubemap = has(CU_TRSF_SEAMLESS_CUBEMAP)};
  std::memcpy(reading.addressMode, given.addressMode, sizeof given.addressMode);
  std::ranges::copy(given.borderColor, reading.borderColor);
  return reading;
}

}  // namespace

extern "C" {

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* wanted) {
  return driver_api([&] {
    const auto& [width, height, depth, format, channels, flags] = result(wanted);
    result(array) = create_array(channels_of(format, channels), {width, height, depth}, flags);
  });
}

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* wanted) {
  return driver_api([&] {
    const auto& [width, height, format, channels] = result(wanted);
    result(array) = create_array(channels_of(format, channels), {width, height, 0}, 0);
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* wanted, unsigned levels) {
  return driver_api([&] {
    const auto& [width, height, depth, format, channels, flags] = result(wanted);
    result(array) = create_mipmapped_array(channels_of(format, channels), {width, height, depth}, flags, levels);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmapped, unsigned level) {
  return driver_api([&] {
    const std::vector<Handle>& levels = object_at<MipmappedArray>(mipmapped).levels;
    require(level < levels.size());
    result(array) = levels[level];
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return driver_api([&] { result(descriptor) = descriptor_of(object_at<Array>(array)); });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  return driver_api([&] {
    const CUDA_ARRAY3D_DESCRIPTOR whole = descriptor_of(object_at<Array>(array));
    result(descriptor) = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return driver_api([&] { destroy_array(array); });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return driver_api([&] { destroy_mipmapped_array(array); });
}

CUresult cuTexObjectCreate(CUtexObject* object, const CUDA_RESOURCE_DESC* given, const CUDA_TEXTURE_DESC* reading,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return driver_api([&] {
    const cudaResourceDesc resource = runtime_resource(result(given));
    result(object) = create_texture(resource, runtime_reading(result(reading), image_of(resource)), view);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* object, const CUDA_RESOURCE_DESC* given) {
  return driver_api([&] { result(object) = create_surface(runtime_resource(result(given))); });
}

CUresult cuTexObjectDestroy(CUtexObject object) {
  return driver_api([&] { destroy_texture(object); });
}

CUresult cuSurfObjectDestroy(CUsurfObject object) { return cuTexObjectDestroy(object); }
}
