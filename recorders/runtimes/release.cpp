// libcudart.so.12 and libcudart.so.13, by SMSP_RUNTIME_VERSION. They lead on to the stand-in, and hold only the calls
// whose name means one thing in CUDA 12 and another in 13. stand_in/calls.cmake lists those.
#include <cstddef>

#include "stand_in/forward.hpp"

extern "C" {

void** smsp_register_fat_binary(const void* wrapper, int runtime_version);
int cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version, unsigned long long flags,
                                     int* status);

void** __cudaRegisterFatBinary(const void* wrapper) { return smsp_register_fat_binary(wrapper, SMSP_RUNTIME_VERSION); }

int cudaRuntimeGetVersion(int* version) {
  constexpr int kInvalidValue = 1;
  if (version == nullptr) return smsp_runtime_result(kInvalidValue);
  *version = SMSP_RUNTIME_VERSION;
  return 0;
}

int cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags, int* status) {
  return cudaGetDriverEntryPointByVersion(name, function, SMSP_RUNTIME_VERSION, flags, status);
}
}

SMSP_PER_THREAD(cudaGetDriverEntryPoint_ptsz, cudaGetDriverEntryPoint)
SMSP_PER_THREAD(cudaMemPrefetchAsync_ptsz, cudaMemPrefetchAsync)
SMSP_PER_THREAD(cudaMemcpyBatchAsync_ptsz, cudaMemcpyBatchAsync)
SMSP_PER_THREAD(cudaStreamGetCaptureInfo_ptsz, cudaStreamGetCaptureInfo)
SMSP_PER_THREAD(cudaStreamUpdateCaptureDependencies_ptsz, cudaStreamUpdateCaptureDependencies)

#if SMSP_RUNTIME_VERSION < 13000

SMSP_SAME_AS(cudaGraphAddDependencies, cuGraphAddDependencies)
SMSP_SAME_AS(cudaGraphGetEdges, cuGraphGetEdges)
SMSP_SAME_AS(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies)
SMSP_SAME_AS(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes)
SMSP_SAME_AS(cudaGraphRemoveDependencies, cuGraphRemoveDependencies)
SMSP_SAME_AS(cudaMemAdvise, cuMemAdvise)
SMSP_SAME_AS(cudaMemPrefetchAsync, cuMemPrefetchAsync)
SMSP_SAME_AS(cudaMemcpyBatchAsync, cuMemcpyBatchAsync)
SMSP_SAME_AS(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo)
SMSP_SAME_AS(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies)

extern "C" {

int cudaGraphAddNode_v2(void* node, void* graph, const void* after, const void* edges, std::size_t count, void* given);

int cudaGraphAddNode(void* node, void* graph, const void* after, std::size_t count, void* given) {
  return cudaGraphAddNode_v2(node, graph, after, nullptr, count, given);
}
}

#else

SMSP_SAME_AS(cudaGraphAddDependencies, cuGraphAddDependencies_v2)
SMSP_SAME_AS(cudaGraphAddNode, cudaGraphAddNode_v2)
SMSP_SAME_AS(cudaGraphGetEdges, cuGraphGetEdges_v2)
SMSP_SAME_AS(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2)
SMSP_SAME_AS(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2)
SMSP_SAME_AS(cudaGraphRemoveDependencies, cuGraphRemoveDependencies_v2)
SMSP_SAME_AS(cudaMemAdvise, cuMemAdvise_v2)
SMSP_SAME_AS(cudaMemPrefetchAsync, cuMemPrefetchAsync_v2)
SMSP_SAME_AS(cudaMemcpyBatchAsync, cuMemcpyBatchAsync_v2)
SMSP_SAME_AS(cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo_v3)
SMSP_SAME_AS(cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies_v2)

#endif
