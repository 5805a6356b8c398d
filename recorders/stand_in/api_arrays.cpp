// The runtime's calls that allocate CUDA arrays and pitched volumes, and that copy to and from them.
#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "stand_in/arrays.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/properties.hpp"

namespace smsp::record {
namespace {

using exec::Image;

/// Never destroyed, as a program may call CUDA from its own destructors.
template <class Array>
std::map<const Array*, std::shared_ptr<Array>>& live() {
  static auto* const arrays = new std::map<const Array*, std::shared_ptr<Array>>;
  return *arrays;
}

template <class Array>
Array* keep(std::shared_ptr<Array> array) {
  Array* const handle = array.get();
  live<Array>()[handle] = std::move(array);
  return handle;
}

void release(const Image& image) {
  ask("synchronise");
  ask("release", image.address);
}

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

Image allocate_image(const cudaChannelFormatDesc* format, const cudaExtent& extent, unsigned flags, unsigned levels) {
  if ((flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0)
    stop("smsp has no arrays that are sparse or mapped later");
  Image image = image_with(result(format));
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
  image.address = address_of(allocate_memory(image.bytes(), MemoryKind::device));
  return image;
}

/// One end of a copy.
struct CopySide {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice_pitch = 0;
};

/// Here a place along a row, and a width, are in bytes.
CopySide side_of(cudaArray_const_t array, const cudaPos& at, const cudaExtent& extent) {
  const Image& image = array_of(array).image;
  const auto fits = [](std::uint64_t first, std::uint64_t count, std::uint64_t size) {
    return first <= size && count <= size - first;
  };
  require(fits(at.x, extent.width, image.row_bytes()) && fits(at.y, extent.height, image.extent[1]) &&
          fits(at.z, extent.depth, image.extent[2]));
  return {image.address + image.offset_of(0, at.y, at.z) + at.x, image.row_bytes(), image.offset_of(0, 0, 1)};
}

CopySide side_of(const cudaPitchedPtr& memory, const cudaPos& at, const cudaExtent& extent) {
  require(extent.width <= memory.pitch || extent.height * extent.depth <= 1, cudaErrorInvalidPitchValue);
  require(at.x + extent.width <= memory.pitch || extent.height * extent.depth <= 1);
  require(extent.depth <= 1 || at.y + extent.height <= memory.ysize, cudaErrorInvalidPitchValue);
  return {address_of(memory.ptr) + (at.z * memory.ysize + at.y) * memory.pitch + at.x, memory.pitch,
          memory.ysize * memory.pitch};
}

CopySide side_of(const void* memory, std::size_t pitch, const cudaExtent& extent) {
  return side_of({const_cast<void*>(memory), pitch, extent.width, extent.height}, {}, extent);
}

/// Slices and rows that follow each other on both sides go as one piece.
void submit_copy(cudaStream_t stream, const CopySide& to, const CopySide& from, cudaExtent extent) {
  if (to.slice_pitch == extent.height * to.pitch && from.slice_pitch == extent.height * from.pitch) {
    extent = {extent.width, extent.height * extent.depth, 1};
  }
  if (to.pitch == extent.width && from.pitch == extent.width) extent = {extent.width * extent.height, 1, extent.depth};
  for (std::size_t slice = 0; slice < extent.depth; ++slice) {
    gpu().submit(stream, gpu().copy_of({to.address + slice * to.slice_pitch, from.address + slice * from.slice_pitch,
                                        extent.width, extent.height, to.pitch, from.pitch}));
  }
}

/// Bytes that run on from row to row.
char* run_in(cudaArray_const_t array, std::size_t byte, std::size_t row, std::size_t bytes) {
  const std::uint64_t start = side_of(array, {byte, row, 0}, {0, 1, 1}).address;
  const Image& image = array_of(array).image;
  require(bytes <= image.address + image.offset_of(0, 0, 1) - start);
  return pointer_to(start);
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

const cudaArray& array_of(cudaArray_const_t handle) {
  require(live<cudaArray>().contains(handle), cudaErrorInvalidResourceHandle);
  return *handle;
}

const cudaMipmappedArray& array_of(cudaMipmappedArray_const_t handle) {
  require(live<cudaMipmappedArray>().contains(handle), cudaErrorInvalidResourceHandle);
  return *handle;
}

}  // namespace smsp::record

using namespace smsp::record;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                              unsigned flags) {
  return api([&] {
    require(array != nullptr);
    *array = keep(std::make_shared<cudaArray>(cudaArray{allocate_image(desc, extent, flags, 1), *desc, extent, flags}));
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, desc, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmappedArray, const cudaChannelFormatDesc* desc,
                                     cudaExtent extent, unsigned numLevels, unsigned flags) {
  return api([&] {
    require(mipmappedArray != nullptr);
    const auto array = std::make_shared<cudaMipmappedArray>();
    array->image = allocate_image(desc, extent, flags, numLevels);
    for (std::uint32_t index = 0; index < array->image.levels; ++index) {
      const Image level = array->image.level(index);
      const cudaExtent own = {level.extent[0], extent.height > 0 ? level.extent[1] : 0,
                              extent.depth > 0 ? level.extent[2] : 0};
      array->levels.push_back({level, *desc, own, flags, true});
    }
    for (cudaArray& level : array->levels) keep(std::shared_ptr<cudaArray>(array, &level));
    *mipmappedArray = keep(array);
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmappedArray,
                                       unsigned level) {
  return api([&] {
    require(level < array_of(mipmappedArray).levels.size());
    result(levelArray) = const_cast<cudaArray*>(&mipmappedArray->levels[level]);
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return api([&] {
    if (array == nullptr || array_of(array).is_level) return;
    release(array->image);
    live<cudaArray>().erase(array);
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmappedArray) {
  return api([&] {
    if (mipmappedArray == nullptr) return;
    release(array_of(mipmappedArray).image);
    for (const cudaArray& level : mipmappedArray->levels) live<cudaArray>().erase(&level);
    live<cudaMipmappedArray>().erase(mipmappedArray);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return api([&] {
    const cudaArray& found = array_of(array);
    if (desc != nullptr) *desc = found.format;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  return api([&] { result(desc) = array_of(array).format; });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  const cudaError_t error = api([&] { result(pitchedDevPtr) = {nullptr, 0, extent.width, extent.height}; });
  if (error != cudaSuccess) return error;
  return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return api([&] {
    const CopySide to = side_of(pitchedDevPtr, {}, extent);
    for (std::size_t slice = 0; slice < extent.depth; ++slice) {
      gpu().submit(stream, gpu().fill_of({.to = to.address + slice * to.slice_pitch,
                                          .width = extent.width,
                                          .height = extent.height,
                                          .to_pitch = to.pitch,
                                          .value = static_cast<std::uint32_t>(value)}));
    }
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return cudaMemset3DAsync(pitchedDevPtr, value, extent, cudaStreamLegacy);
}

/// If there is an array on either side, the extent and both positions count its texels.
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return api([&] {
    cudaExtent extent = result(p).extent;
    const cudaArray* const either = p->srcArray != nullptr ? p->srcArray : p->dstArray;
    const std::size_t texel_bytes = either != nullptr ? array_of(either).image.texel_bytes() : 1;
    extent.width *= texel_bytes;
    const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, const cudaPos& at) {
      require((array == nullptr) != (memory.ptr == nullptr));
      const cudaPos in_bytes = {at.x * texel_bytes, at.y, at.z};
      if (array == nullptr) return side_of(memory, in_bytes, extent);
      require(array_of(array).image.texel_bytes() == texel_bytes);
      return side_of(array, in_bytes, extent);
    };
    submit_copy(stream, side(p->dstArray, p->dstPtr, p->dstPos), side(p->srcArray, p->srcPtr, p->srcPos), extent);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) { return waited(cudaMemcpy3DAsync(p, cudaStreamLegacy)); }

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                     size_t width, size_t height, cudaMemcpyKind, cudaStream_t stream) {
  const cudaExtent extent = {width, height, 1};
  return api([&] {
    submit_copy(stream, side_of(dst, {wOffset, hOffset, 0}, extent), side_of(src, spitch, extent), extent);
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return waited(cudaMemcpy2DToArrayAsync(dst, wOffset, hOffset, src, spitch, width, height, kind, cudaStreamLegacy));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                       size_t width, size_t height, cudaMemcpyKind, cudaStream_t stream) {
  const cudaExtent extent = {width, height, 1};
  return api([&] {
    submit_copy(stream, side_of(dst, dpitch, extent), side_of(src, {wOffset, hOffset, 0}, extent), extent);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return waited(cudaMemcpy2DFromArrayAsync(dst, dpitch, src, wOffset, hOffset, width, height, kind, cudaStreamLegacy));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                                     size_t wOffsetSrc, size_t hOffsetSrc, size_t width, size_t height,
                                     cudaMemcpyKind) {
  const cudaExtent extent = {width, height, 1};
  return api([&] {
    submit_copy(cudaStreamLegacy, side_of(dst, {wOffsetDst, hOffsetDst, 0}, extent),
                side_of(src, {wOffsetSrc, hOffsetSrc, 0}, extent), extent);
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                                   cudaMemcpyKind, cudaStream_t stream) {
  return api([&] { gpu().submit(stream, gpu().copy_of(run_in(dst, wOffset, hOffset, count), src, count)); });
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                              cudaMemcpyKind) {
  return waited(api([&] { gpu().submit(nullptr, gpu().copy_of(run_in(dst, wOffset, hOffset, count), src, count)); }));
}

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                     cudaMemcpyKind, cudaStream_t stream) {
  return api([&] { gpu().submit(stream, gpu().copy_of(dst, run_in(src, wOffset, hOffset, count), count)); });
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                cudaMemcpyKind) {
  return waited(api([&] { gpu().submit(nullptr, gpu().copy_of(dst, run_in(src, wOffset, hOffset, count), count)); }));
}
}
