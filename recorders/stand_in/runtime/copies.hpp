// The runtime's ways to describe a copy, in the driver's terms. Each function throws a Refusal as CUDA would.
#pragma once

#include <cuda.h>
#include <driver_types.h>

namespace smsp::record {

CUDA_MEMCPY3D driver_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy);
CUDA_MEMCPY3D copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                             cudaMemcpyKind kind);
CUDA_MEMCPY3D copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind);

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D& copy);

}  // namespace smsp::record
