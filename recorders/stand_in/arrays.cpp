#include "stand_in/arrays.hpp"

#include <algorithm>
#include <bit>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/properties.hpp"
#include "stand_in/streams.hpp"

namespace smsp::record {
namespace {

using exec::Image;

cudaExtent largest_extent(const cudaExtent& extent, unsigned flags) {
  const auto most = [](int attribute) { return static_cast<std::size_t>(device_attribute(attribute)); };
  const bool layered = (flags & cudaArrayLayered) != 0;
  if ((flags & cudaArrayCubemap) != 0) {
    return {most(cudaDevAttrMaxTextureCubemapWidth), extent.width,
            layered ? 6 * most(cudaDevAttrMaxTextureCubemapLayeredLayers) : 6};
  }
  if (layered) {
    return {most(cudaDevAttrMaxTexture2DLayeredWidth), most(cudaDevAttrMaxTexture2DLayeredHeight),
            most(cudaDevAttrMaxTexture2DLayeredLayers)};
  }
  if (extent.depth == 0) return {most(cudaDevAttrMaxTexture2DWidth), most(cudaDevAttrMaxTexture2DHeight), 0};
  if (extent.depth > most(cudaDevAttrMaxTexture3DDepth)) {
    return {most(cudaDevAttrMaxTexture3DWidthAlt), most(cudaDevAttrMaxTexture3DHeightAlt),
            most(cudaDevAttrMaxTexture3DDepthAlt)};
  }
  return {most(cudaDevAttrMaxTexture3DWidth), most(cudaDevAttrMaxTexture3DHeight), most(cudaDevAttrMaxTexture3DDepth)};
}

Image allocate_image(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags, unsigned levels) {
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0)
    stop("smsp has no arrays that are sparse or mapped later");
  Image image = image_with(format);
  image.shape = (flags & cudaArrayCubemap) != 0   ? Image::Shape::cubes
                : (flags & cudaArrayLayered) != 0 ? Image::Shape::layers
                : extent.depth > 0                ? Image::Shape::volume
                                                  : Image::Shape::plane;
  const cudaExtent most = largest_extent(extent, flags);
  require(extent.width > 0 && extent.width <= most.width && extent.height <= most.height && extent.depth <= most.depth);
  require(image.shape == Image::Shape::plane || (extent.depth > 0 && (flags & cudaArrayTextureGather) == 0));
  require(image.shape != Image::Shape::volume || extent.height > 0);
  require(image.shape != Image::Shape::cubes || (extent.height == extent.width && extent.depth % 6 == 0));
  image.extent = {static_cast<std::uint32_t>(extent.width), std::max<std::uint32_t>(extent.height, 1),
                  std::max<std::uint32_t>(extent.depth, 1)};
  const std::uint32_t longest =
      std::max({image.extent[0], image.extent[1], image.shape == Image::Shape::volume ? image.extent[2] : 1});
  image.levels = std::clamp<unsigned>(levels, 1, std::bit_width(longest));
  refuse_during_capture();
  image.address = allocate({.bytes = image.bytes(), .owner = Allocation::Owner::array});
  return image;
}

}  // namespace

Image image_with(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone)
    stop("smsp has no arrays or textures of normalised, compressed or planar formats");
  const int channels = format.w != 0 ? 4 : format.y != 0 ? 2 : 1;
  const int least_bits = format.f == cudaChannelFormatKindFloat ? 16 : 8;
  require(format.f != cudaChannelFormatKindNone && (format.x == least_bits || format.x == 16 || format.x == 32) &&
              format.y == (channels > 1 ? format.x : 0) && format.z == (channels > 2 ? format.x : 0) &&
              format.w == format.z,
          cudaErrorInvalidChannelDescriptor);
  return {.kind = static_cast<exec::ChannelKind>(format.f),
          .channel_bytes = static_cast<std::uint8_t>(format.x / 8),
          .channels = static_cast<std::uint8_t>(channels)};
}

Handle create_array(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags) {
  return keep_new(Array{allocate_image(format, extent, flags, 1), format, extent, flags});
}

Handle create_mipmapped_array(const cudaChannelFormatDesc& format, const cudaExtent& extent, unsigned flags,
                              unsigned levels) {
  MipmappedArray array{allocate_image(format, extent, flags, levels)};
  for (std::uint32_t index = 0; index < array.image.levels; ++index) {
    const Image level = array.image.level(index);
    const cudaExtent own = {level.extent[0], extent.height > 0 ? level.extent[1] : 0,
                            extent.depth > 0 ? level.extent[2] : 0};
    array.levels.push_back(keep_new(Array{level, format, own, flags, true}));
  }
  return keep_new(std::move(array));
}

void destroy_array(const void* handle) {
  if (object_at<Array>(handle).is_level) return;
  release(object_at<Array>(handle).image.address);
  forget<Array>(handle);
}

void destroy_mipmapped_array(const void* handle) {
  const MipmappedArray& array = object_at<MipmappedArray>(handle);
  release(array.image.address);
  for (const Handle& level : array.levels) forget<Array>(level.object);
  forget<MipmappedArray>(handle);
}

}  // namespace smsp::record
