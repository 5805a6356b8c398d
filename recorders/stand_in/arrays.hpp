// A CUDA array is ordinary device memory with its rows one after another, and its handle points to what describes it.
#pragma once

#include <driver_types.h>

#include <vector>

#include "exec/compute/texture.hpp"

struct cudaArray {
  smsp::exec::Image image;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  ///< as the program gave it, with zeros for the dimensions that it lacks
  unsigned flags = 0;
  bool is_level = false;  ///< of a mipmapped array, which owns its memory
};

struct cudaMipmappedArray {
  smsp::exec::Image image;
  std::vector<cudaArray> levels;
};

namespace smsp::record {

/// An image of one texel. Throws a Refusal for a format that no GPU has.
exec::Image image_with(const cudaChannelFormatDesc& format);

/// These throw a Refusal for an array that does not exist.
const cudaArray& array_of(cudaArray_const_t handle);
const cudaMipmappedArray& array_of(cudaMipmappedArray_const_t handle);

}  // namespace smsp::record
