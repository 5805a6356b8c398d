// Calls that succeed and do nothing, because what they change does not exist without a GPU. Their arguments, some of
// which differ between CUDA 12 and 13, are never read.

#define SMSP_ACCEPT(name)                    \
  extern "C" int accept_##name() asm(#name); \
  int accept_##name() { return 0; }

SMSP_ACCEPT(__cudaRegisterFatBinaryEnd)
SMSP_ACCEPT(__cudaUnregisterFatBinary)
SMSP_ACCEPT(cudaCtxResetPersistingL2Cache)
SMSP_ACCEPT(cudaDeviceSetCacheConfig)
SMSP_ACCEPT(cudaDeviceSetSharedMemConfig)
SMSP_ACCEPT(cudaEventDestroy)
SMSP_ACCEPT(cudaFuncSetCacheConfig)
SMSP_ACCEPT(cudaFuncSetSharedMemConfig)
SMSP_ACCEPT(cudaGraphUpload)
SMSP_ACCEPT(cudaInitDevice)
SMSP_ACCEPT(cudaMemAdvise)
SMSP_ACCEPT(cudaMemAdvise_v2)
SMSP_ACCEPT(cudaMemPrefetchAsync)
SMSP_ACCEPT(cudaMemPrefetchAsync_v2)
SMSP_ACCEPT(cudaSetDeviceFlags)
SMSP_ACCEPT(cudaStreamAttachMemAsync)
SMSP_ACCEPT(cudaStreamDestroy)
SMSP_ACCEPT(cudaStreamSetAttribute)
SMSP_ACCEPT(cudaThreadExchangeStreamCaptureMode)
SMSP_ACCEPT(cuCtxSetCurrent)
SMSP_ACCEPT(cuDevicePrimaryCtxRelease_v2)
SMSP_ACCEPT(cuInit)

#undef SMSP_ACCEPT
