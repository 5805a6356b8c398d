// The runtime's calls for arrays, texture objects and surface objects.
#include "stand_in/arrays.hpp"

#include <cuda_runtime_api.h>

#include "stand_in/gpu.hpp"

using namespace smsp::record;

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return api([&] { result(array) = create_array(result(format), extent, flags); });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  return api([&] { result(array) = create_mipmapped_array(result(format), extent, flags, levels); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return array != nullptr ? runtime_result(cuArrayDestroy(Handle{array})) : cudaSuccess;
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return array != nullptr ? runtime_result(cuMipmappedArrayDestroy(Handle{array})) : cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
  return api([&] {
    const Array& array = object_at<Array>(handle);
    give(format, array.format);
    give(extent, array.extent);
    give(flags, array.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return api([&] { result(format) = object_at<Array>(array).format; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const cudaResourceViewDesc* view) {
  return api([&] { result(object) = create_texture(result(resource), result(reading), view); });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return api([&] { result(object) = create_surface(result(resource)); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  return api([&] { copy_resource(result(resource), texture_at(object).resource); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
  return cudaGetTextureObjectResourceDesc(resource, object);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* reading, cudaTextureObject_t object) {
  return api([&] { result(reading) = texture_at(object).reading; });
}
}
