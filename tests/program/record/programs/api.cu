// Prints what calls of the runtime and the driver give. api.txt is its output on an H200 with driver 580, built by
// CUDA 13.0.
#include <cuda.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <thread>

#define SHOW(...) (std::printf("%s: %d\n", #__VA_ARGS__, static_cast<int>(__VA_ARGS__)), cudaGetLastError())
#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__)

// What nvcc --default-stream per-thread calls.
extern "C" cudaError_t cudaLaunchKernel_ptsz(const void*, dim3, dim3, void**, size_t, cudaStream_t);
extern "C" cudaError_t cudaMemsetAsync_ptsz(void*, int, size_t, cudaStream_t);

__device__ int first_value = 11;
__constant__ int table[4] = {1, 2, 3, 4};

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void __cluster_dims__(2) paired(int* number) { *number = table[blockIdx.x]; }
__global__ void sixteen_barriers() { asm volatile("bar.sync 15, 32;"); }
__global__ void fetch(cudaTextureObject_t texture, float* out) { *out = tex2D<float>(texture, 1.5F, 1.5F); }
__global__ void count_down(int* left, int* is_done) {
  if (--left[threadIdx.x] > 0) *is_done = 0;
}

const char* const kPtx = R"(.version 8.0
.target sm_80
.address_size 64
.visible .global .u32 offset = 5;
.visible .global .attribute(.managed) .u32 total = 3;
.visible .entry add(.param .u64 out, .param .u32 value) {
  .reg .b32 %r<3>;
  .reg .b64 %p;
  ld.param.u64 %p, [out];
  ld.param.u32 %r0, [value];
  ld.global.u32 %r1, [offset];
  add.u32 %r2, %r0, %r1;
  st.u32 [%p], %r2;
  st.global.u32 [total], %r2;
})";

int* number;  // on the device
int* pinned;
cudaStream_t stream;
cudaStream_t other;
cudaEvent_t event;
cudaEvent_t joined;

void check(int error, const char* call) {
  if (error != 0) std::printf("%s failed with %d\n", call, error);
  cudaGetLastError();
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

int read(const void* from) {
  int value = -1;
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(&value, from, sizeof value, cudaMemcpyDefault));
  return value;
}

/// Reads the number, and starts it anew.
int digits() {
  const int value = read(number);
  CHECK(cudaMemset(number, 0, sizeof value));
  return value;
}

template <class Result, class Query>
Result given_by(Query query) {
  Result result{};
  check(query(&result), "a query");
  return result;
}
#define GIVEN(Result, ...) given_by<Result>([&](Result* out) { return __VA_ARGS__; })

void device() {
  // Left out are the card's place on its bus, and what smsp has not: sharing with other processes, devices and APIs.
  for (int id = 1; id <= 127; ++id) {
    bool is_left_out = (id >= 32 && id <= 34) || id == 50 || (id >= 112 && id <= 125 && id != 115 && id != 120);
    for (const int lacking : {88, 96, 98, 103, 107, 110}) is_left_out |= id == lacking;
    if (!is_left_out) std::printf("%d=%d ", id, GIVEN(int, cuDeviceGetAttribute(out, CUdevice_attribute(id), 0)));
    if (id % 8 == 7) std::puts("");
  }
  cudaDeviceProp gpu;
  CHECK(cudaGetDeviceProperties(&gpu, 0));
  std::printf("%zu MiB, %d %d %d %zu %d\n", gpu.totalGlobalMem >> 20, gpu.multiProcessorCount, gpu.memoryBusWidth,
              gpu.persistingL2CacheMaxSize, gpu.sharedMemPerBlockOptin, gpu.clusterLaunch);
  int value = 0;
  int greatest = 0;
  size_t bytes = 0;
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SHOW(cudaSetDevice(1));
  SHOW((cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 3), cudaGetLastError()));
  SHOW((cudaDeviceGetStreamPriorityRange(&value, &greatest), greatest));
  for (int limit = 0; limit <= 6; ++limit) {
    const int error = cudaDeviceGetLimit(&(bytes = 0), cudaLimit(limit));
    std::printf("limit %d: %d, %zu\n", limit, error, bytes);
  }
  SHOW(GIVEN(unsigned, cudaGetDeviceFlags(out)));
  SHOW(GIVEN(int, cudaDeviceCanAccessPeer(out, 0, 0)));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  char bus[32];
  SHOW((cudaDeviceGetPCIBusId(bus, sizeof bus, 0), cudaDeviceGetByPCIBusId(&value, bus)));
  for (const int error : {1, 2, 9, 600, 701, 802, 900, 12345}) {
    const char* name = "none";
    cuGetErrorName(CUresult(error), &name);
    std::printf("%s %s\n", cudaGetErrorName(cudaError_t(error)), name != nullptr ? name : "none");
  }
  std::puts(cudaGetErrorString(cudaErrorInvalidConfiguration));
}

void contexts() {
  const CUcontext primary = GIVEN(CUcontext, cuCtxGetCurrent(out));
  SHOW(primary == GIVEN(CUcontext, cuDevicePrimaryCtxRetain(out, 0)));
#if CUDA_VERSION >= 13000
  const CUcontext made = GIVEN(CUcontext, cuCtxCreate(out, nullptr, 0, 0));
#else
  const CUcontext made = GIVEN(CUcontext, cuCtxCreate(out, 0, 0));
#endif
  SHOW(GIVEN(CUcontext, cuCtxGetCurrent(out)) == made);
  SHOW(GIVEN(CUcontext, cuCtxPopCurrent(out)) == made);
  SHOW(GIVEN(CUcontext, cuCtxGetCurrent(out)) == primary);
  SHOW(cuCtxDestroy(made));
  std::thread([] {
    CUdevice ordinal = 0;
    SHOW(cuCtxGetDevice(&ordinal));
    SHOW((cudaFree(nullptr), cuCtxGetDevice(&ordinal)));
  }).join();

  const auto found = [](const char* name, int version, int flags = 0) {
    void* function = nullptr;
    cuGetProcAddress(name, &function, version, flags, nullptr);
    return function;
  };
  SHOW(found("printf", 12000) != nullptr);
  SHOW(found("cudaMalloc", 12000) != nullptr);
  SHOW(found("cuMemAlloc", 12000) != nullptr);
  SHOW(found("cuGraphGetEdges", 12000) != found("cuGraphGetEdges", 12030));
  SHOW(found("cuMemcpyAsync", 12000) != found("cuMemcpyAsync", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
  CUdeviceptr memory = 0;
  SHOW(reinterpret_cast<decltype(&cuMemAlloc)>(found("cuMemAlloc", 12000))(&memory, size_t{5} << 30));
  SHOW(GIVEN(size_t, cuMemGetAddressRange(nullptr, out, memory)) >> 30);
  CHECK(cuMemFree(memory));
}

void memory() {
  void* pointer = nullptr;
  int value = 0;
  CUdeviceptr address = 0;
  SHOW(cudaMalloc(&pointer, 0));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaMallocHost(&pointer, 0));
  SHOW(cuMemAlloc(&address, 0));
  SHOW(cudaMalloc(&pointer, size_t{1} << 40));
  SHOW(cudaFree(number + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(number));
  SHOW(cudaHostUnregister(&value));
  SHOW(cudaHostGetDevicePointer(&pointer, &value, 0));
  SHOW(GIVEN(unsigned, cudaHostGetFlags(out, pinned)));
  SHOW(cudaMemcpy(number, pinned, 64, cudaMemcpyKind(9)));
  SHOW(cudaMemcpy(number, nullptr, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(number, 16, pinned, 16, 32, 2, cudaMemcpyDefault));
  SHOW(cudaMemset2D(number, 16, 0, 32, 2));
  SHOW(cudaMemset(&value, 0, 4));
  SHOW(cuMemsetD32(address_of(number) + 2, 0, 1));
  SHOW(cudaMemcpyToSymbol(table, pinned, 8, 12));
  SHOW(cudaMemcpyToSymbol(value, pinned, 4));
  SHOW((cudaMalloc(&pointer, 1 << 20), cudaFree(pointer), cudaMemcpy(&value, pointer, 4, cudaMemcpyDeviceToHost)));

  CHECK(cudaMallocManaged(&pointer, 4096));
  for (void* each : {static_cast<void*>(number), static_cast<void*>(pinned), pointer, static_cast<void*>(&value)}) {
    const auto found = GIVEN(cudaPointerAttributes, cudaPointerGetAttributes(out, each));
    int type = 0;
    const int error = cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address_of(each));
    std::printf("type %d on %d, pointers %d %d; to the driver %d, type %d\n", found.type, found.device,
                found.devicePointer == each, found.hostPointer == each, error, type);
  }
#if CUDA_VERSION >= 13000
  const auto prefetch = [](void* at) {
    return cudaMemPrefetchAsync(at, 64, {cudaMemLocationTypeDevice, 0}, 0, stream);
  };
#else
  const auto prefetch = [](void* at) { return cudaMemPrefetchAsync(at, 64, 0, stream); };
#endif
  SHOW(prefetch(pointer));
  SHOW(prefetch(number));
  CHECK(cudaFree(pointer));

  CHECK(cuMemsetD32(address_of(number), 0x01020304, 256));
  CHECK(cuMemsetD2D16(address_of(number), 16, 0x0a0b, 1, 2));
  std::printf("%x %x %x %x\n", read(number), read(number + 1), read(number + 4), read(number + 255));

  for (int index = 0; index < 64; ++index) pinned[index] = index;
  const cudaPitchedPtr volume = GIVEN(cudaPitchedPtr, cudaMalloc3D(out, {16, 4, 4}));
  CHECK(cudaMemset3D(volume, 0, {16, 4, 4}));
  cudaMemcpy3DParms copy{nullptr,   {4, 1, 1}, {pinned, 16, 16, 4}, nullptr,
                         {0, 0, 2}, volume,    {8, 2, 2},           cudaMemcpyDefault};
  CHECK(cudaMemcpy3D(&copy));
  std::printf("pitch %zu:", volume.pitch);
  for (const int row : {7, 8, 9, 10, 12, 13})
    std::printf(" %d", read(static_cast<char*>(volume.ptr) + row * volume.pitch + 4));
  std::puts("");

  int rounds = 0;
  CHECK(cuMemsetD32(address_of(number), 40, 32));
  for (int is_done = 0; is_done == 0; is_done = read(number + 32), ++rounds) {
    CHECK(cuMemsetD32(address_of(number + 32), 1, 1));
    count_down<<<1, 32>>>(number, number + 32);
  }
  SHOW(rounds);
}

void pools() {
  const cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  const cudaMemPool_t pool = GIVEN(cudaMemPool_t, cudaMemPoolCreate(out, &properties));
  size_t keep_all = ~size_t{0};
  CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
  const auto show = [&] {
    CHECK(cudaStreamSynchronize(stream));
    for (int id = cudaMemPoolAttrReservedMemCurrent; id <= cudaMemPoolAttrUsedMemHigh; ++id)
      std::printf("%zu ", GIVEN(size_t, cudaMemPoolGetAttribute(pool, cudaMemPoolAttr(id), out)) >> 20);
    std::puts("MiB");
  };
  int* pooled = static_cast<int*>(GIVEN(void*, cudaMallocFromPoolAsync(out, 40 << 20, pool, stream)));
  CHECK(cudaMemsetAsync(pooled, 0, 4, stream));
  append<<<1, 1, 0, stream>>>(pooled, 7);
  CHECK(cudaMemcpyAsync(number, pooled, 4, cudaMemcpyDefault, stream));
  show();
  CHECK(cudaFreeAsync(pooled, stream));
  show();
  CHECK(cudaMemPoolTrimTo(pool, 0));
  show();
  SHOW(digits());
  SHOW(cudaMemPoolDestroy(pool));
  SHOW(cudaMemPoolDestroy(GIVEN(cudaMemPool_t, cudaDeviceGetDefaultMemPool(out, 0))));
}

void virtual_memory() {
  const CUmemAllocationProp properties{
      CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const size_t unit = GIVEN(size_t, cuMemGetAllocationGranularity(out, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  SHOW(unit);
  CUmemGenericAllocationHandle parts[2];
  SHOW(cuMemCreate(parts, 4096, &properties, 0));
  const CUdeviceptr start = GIVEN(CUdeviceptr, cuMemAddressReserve(out, 4 * unit, 0, 0, 0));
  for (int part = 0; part < 2; ++part) {
    CHECK(cuMemCreate(&parts[part], unit, &properties, 0));
    CHECK(cuMemMap(start + part * unit, unit, 0, parts[part], 0));
  }
  SHOW(cuMemMap(start, unit, 0, parts[1], 0));
  CHECK(cuMemSetAccess(start, 2 * unit, &access, 1));
  CHECK(cuMemsetD32(start, 4, unit / 2));
  append<<<1, 1>>>(reinterpret_cast<int*>(start + unit), 2);
  CHECK(cuCtxSynchronize());
  SHOW(cuMemAddressFree(start, 4 * unit));
  CHECK(cuMemUnmap(start + unit, unit));
  CHECK(cuMemMap(start + 3 * unit, unit, 0, parts[1], 0));
  CHECK(cuMemSetAccess(start + 3 * unit, unit, &access, 1));
  CHECK(cuMemRelease(parts[1]));
  SHOW(read(reinterpret_cast<int*>(start + 3 * unit)));
  CHECK(cuMemUnmap(start + 3 * unit, unit));
  CHECK(cuMemUnmap(start, unit));
  CHECK(cuMemRelease(parts[0]));
  SHOW(cuMemAddressFree(start, 4 * unit));
}

void arrays() {
  const CUDA_ARRAY_DESCRIPTOR shape{4, 4, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  const CUarray array = GIVEN(CUarray, cuArrayCreate(out, &shape));
  const unsigned char texels[16] = {0, 0, 0, 0, 0, 51};
  CUDA_MEMCPY2D copy{0, 0, CU_MEMORYTYPE_HOST, texels, 0, nullptr, 4, 0, 0, CU_MEMORYTYPE_ARRAY, nullptr, 0, array, 0,
                     4, 4};
  CHECK(cuMemcpy2D(&copy));
  copy.dstY = 1;
  SHOW(cuMemcpy2D(&copy));
  CUDA_RESOURCE_DESC resource{CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  const CUDA_TEXTURE_DESC reading{};
  const CUtexObject texture = GIVEN(CUtexObject, cuTexObjectCreate(out, &resource, &reading, nullptr));
  fetch<<<1, 1>>>(texture, reinterpret_cast<float*>(number));
  std::printf("texel %x\n", digits());
  SHOW(GIVEN(CUDA_ARRAY3D_DESCRIPTOR, cuArray3DGetDescriptor(out, array)).Height);
  CHECK(cuTexObjectDestroy(texture));
  CHECK(cuArrayDestroy(array));
}

void tensor_maps() {
  alignas(128) static char room[256];
  const cuuint64_t sizes[] = {256, 256, 256, 4}, strides[] = {1024, 1 << 18, 1 << 26};
  const cuuint32_t box[] = {32, 8, 1}, ones[] = {1, 1, 1, 1};
  const auto tiled = [&](int offset, int type, int promotion, int fill, int rank = 2, int interleave = 0) {
    return cuTensorMapEncodeTiled(reinterpret_cast<CUtensorMap*>(room + offset), CUtensorMapDataType(type), rank,
                                  number, sizes, strides, box, ones, CUtensorMapInterleave(interleave),
                                  CU_TENSOR_MAP_SWIZZLE_NONE, CUtensorMapL2promotion(promotion),
                                  CUtensorMapFloatOOBfill(fill));
  };
  const auto im2col = [&](int corner) {
    const int lower[] = {corner, corner}, upper[] = {0, 0};
    return cuTensorMapEncodeIm2col(reinterpret_cast<CUtensorMap*>(room), CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 4, number,
                                   sizes, strides, lower, upper, 32, 64, ones, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                   CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  SHOW(tiled(0, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 0, 1));
  SHOW(tiled(16, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 0, 0));
  SHOW(tiled(0, CU_TENSOR_MAP_DATA_TYPE_INT32, 0, 1));
  SHOW(tiled(0, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 9, 0));
  SHOW(tiled(0, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 0, 0, 2, CU_TENSOR_MAP_INTERLEAVE_16B));
  SHOW(tiled(0, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 0, 0, 3, CU_TENSOR_MAP_INTERLEAVE_16B));
  SHOW(im2col(-128));
  SHOW(im2col(-200));
  SHOW(cuTensorMapReplaceAddress(reinterpret_cast<CUtensorMap*>(room), number + 1));
}

void add_with(CUfunction add) {
  int value = 30;
  void* arguments[] = {&number, &value};
  CHECK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  SHOW(digits());
}

void modules(const char* cubin, const char* fat_binary) {
  CUmodule module = GIVEN(CUmodule, cuModuleLoadData(out, kPtx));
  CUfunction add = GIVEN(CUfunction, cuModuleGetFunction(out, module, "add"));
  add_with(add);
  SHOW(*reinterpret_cast<int*>(GIVEN(CUdeviceptr, cuModuleGetGlobal(out, nullptr, module, "total"))));
  CHECK(cuMemsetD32(GIVEN(CUdeviceptr, cuModuleGetGlobal(out, nullptr, module, "offset")), 100, 1));
  struct {
    int* out;
    int value;
  } packed{number, 8};
  size_t bytes = 12;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  CHECK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  SHOW(digits());
  SHOW(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  SHOW(cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  SHOW(GIVEN(size_t, cuFuncGetParamInfo(add, 1, out, &bytes)));
  SHOW(GIVEN(int, cuFuncGetAttribute(out, CU_FUNC_ATTRIBUTE_PTX_VERSION, add)));
  SHOW(GIVEN(int, cuFuncGetAttribute(out, CU_FUNC_ATTRIBUTE_BINARY_VERSION, add)));
  SHOW(GIVEN(unsigned, cuModuleGetFunctionCount(out, module)));
  SHOW(cuModuleGetFunction(&add, module, "absent"));
  SHOW(cuModuleGetGlobal(nullptr, &bytes, module, "absent"));
  SHOW(cuModuleUnload(module));
  SHOW(cuModuleLoadData(&module, "not code"));
  SHOW(cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n.address_size 64\n.entry wrong() { nonsense; }"));
  SHOW(cuModuleLoadData(&module, ".version 8.7\n.target sm_120\n.address_size 64\n.entry newer() { ret; }"));
  SHOW(cuModuleLoad(&module, "absent.cubin"));

  const CUlibrary library = GIVEN(CUlibrary, cuLibraryLoadData(out, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  const CUkernel kernel = GIVEN(CUkernel, cuLibraryGetKernel(out, library, "add"));
  add_with(reinterpret_cast<CUfunction>(kernel));
  std::puts(GIVEN(const char*, cuKernelGetName(out, kernel)));
  SHOW(cuLibraryUnload(library));

  const CUlinkState link = GIVEN(CUlinkState, cuLinkCreate(0, nullptr, nullptr, out));
  CHECK(cuLinkAddData(link, CU_JIT_INPUT_PTX, const_cast<char*>(kPtx), std::strlen(kPtx) + 1, "add", 0, nullptr,
                      nullptr));
  CHECK(cuModuleLoadData(&module, GIVEN(void*, cuLinkComplete(link, out, &bytes))));
  CHECK(cuLinkDestroy(link));
  add_with(GIVEN(CUfunction, cuModuleGetFunction(out, module, "add")));

  for (const char* file : {cubin, fat_binary}) {
    CHECK(cuModuleLoad(&module, file));
    add_with(GIVEN(CUfunction, cuModuleGetFunction(out, module, "_Z6appendPii")));
  }
}

template <class Kernel>
void show_occupancy(Kernel kernel, int threads, int shared_bytes, int carveout) {
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
  std::printf("%d ", GIVEN(int, cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, threads, shared_bytes)));
}

void kernels() {
  SHOW((append<<<1, 2048>>>(number, 0), cudaGetLastError()));
  SHOW((append<<<0, 1>>>(number, 0), cudaGetLastError()));
  SHOW((append<<<1, 1, 50000>>>(number, 0), cudaGetLastError()));
  SHOW(cudaLaunchKernel(nullptr, 1, 1, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel(reinterpret_cast<void*>(read), 1, 1, nullptr, 0, nullptr));
  const auto attributes = GIVEN(cudaFuncAttributes, cudaFuncGetAttributes(out, paired));
  std::printf("%zu %d %d %d %d %d\n", attributes.constSizeBytes, attributes.maxThreadsPerBlock,
              attributes.binaryVersion, attributes.maxDynamicSharedSizeBytes, attributes.clusterDimMustBeSet,
              attributes.requiredClusterWidth);
  for (const int carveout : {0, 25, 100, -1}) {
    for (const int threads : {32, 96, 1024}) {
      for (const int bytes : {0, 1000, 7000, 16384, 49152}) show_occupancy(append, threads, bytes, carveout);
    }
    std::printf("blocks with a carve-out of %d\n", carveout);
  }
  show_occupancy(sixteen_barriers, 32, 0, -1);
  std::puts("blocks with 16 barriers");
  for (const cudaFuncCache cache : {cudaFuncCachePreferL1, cudaFuncCachePreferEqual, cudaFuncCachePreferNone}) {
    CHECK(cudaFuncSetCacheConfig(append, cache));
    SHOW(GIVEN(int, cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, append, 32, 7000)));
  }
  SHOW(GIVEN(size_t, cudaOccupancyAvailableDynamicSMemPerBlock(out, append, 8, 128)));
  const cudaFunction_t function = GIVEN(cudaFunction_t, cudaGetFuncBySymbol(out, reinterpret_cast<void*>(append)));
  int value = 0;
  SHOW(GIVEN(int, cuOccupancyMaxPotentialBlockSize(out, &value, function, nullptr, 0, 700)));
  SHOW(value);

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  const cudaLaunchConfig_t config{8, 32, 0, nullptr, &cluster, 1};
  for (const unsigned blocks : {1, 2}) {
    cluster.val.clusterDim = {blocks, 1, 1};
    SHOW(GIVEN(int, cudaOccupancyMaxActiveClusters(out, append, &config)));
  }
  // How many of this size fit depends on which SMs the single card lacks.
  cluster.val.clusterDim = {4, 1, 1};
  SHOW(cudaOccupancyMaxActiveClusters(&value, paired, &config));
  SHOW(cudaLaunchKernelEx(&config, paired, number));
  SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 2));
}

void streams() {
  cudaStream_t made = GIVEN(cudaStream_t, cudaStreamCreateWithPriority(out, cudaStreamNonBlocking, -9));
  SHOW(GIVEN(int, cudaStreamGetPriority(made, out)));
  SHOW(GIVEN(unsigned, cudaStreamGetFlags(made, out)));
  SHOW(cudaStreamDestroy(made));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaStreamCreateWithFlags(&made, 8));
  const cudaEvent_t fresh = GIVEN(cudaEvent_t, cudaEventCreate(out));
  const cudaEvent_t untimed = GIVEN(cudaEvent_t, cudaEventCreateWithFlags(out, cudaEventDisableTiming));
  float milliseconds = 1;
  SHOW(cudaEventQuery(fresh));
  SHOW(cudaEventElapsedTime(&milliseconds, fresh, fresh));
  SHOW(
      (cudaEventRecord(untimed), cudaEventSynchronize(untimed), cudaEventElapsedTime(&milliseconds, untimed, untimed)));
  SHOW((cudaEventRecord(fresh), cudaEventSynchronize(fresh), cudaEventElapsedTime(&milliseconds, fresh, fresh),
        milliseconds == 0));
  SHOW(cudaEventRecord(nullptr));

  append<<<1, 1, 0, stream>>>(number, 1);
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaStreamWaitEvent(other, event));
  CHECK(cudaMemcpyAsync(pinned, number, 4, cudaMemcpyDefault, other));
  CHECK(cudaLaunchHostFunc(
      other, [](void*) { *pinned = *pinned * 10 + 2; }, nullptr));
  CHECK(cudaMemcpyAsync(number, pinned, 4, cudaMemcpyDefault, other));
  append<<<1, 1>>>(number, 3);
  SHOW(digits());
}

size_t nodes_in(cudaGraph_t graph) { return GIVEN(size_t, cudaGraphGetNodes(graph, nullptr, out)); }

size_t edges_in(cudaGraph_t graph) {
#if CUDA_VERSION >= 13000
  return GIVEN(size_t, cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, out));
#else
  return GIVEN(size_t, cudaGraphGetEdges(graph, nullptr, nullptr, out));
#endif
}

int digits_after(cudaGraphExec_t executable) {
  CHECK(cudaGraphLaunch(executable, stream));
  return digits();
}

int digits_after(cudaGraph_t graph) { return digits_after(GIVEN(cudaGraphExec_t, cudaGraphInstantiate(out, graph))); }

/// Prints what the calls give in the middle of a capture, and then what its end does.
#define CAPTURING(mode, ...)                                                                               \
  do {                                                                                                     \
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureMode##mode));                                    \
    const int error = (__VA_ARGS__);                                                                       \
    std::printf("%s, %s: %d then %d\n", #mode, #__VA_ARGS__, error, cudaStreamEndCapture(stream, &graph)); \
    cudaGetLastError();                                                                                    \
  } while (false)

template <class Call>
int on_other_thread(Call call) {
  int error = 0;
  std::thread([&] { error = call(); }).join();
  return error;
}

void capture_rules() {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  void* pointer = nullptr;
  const auto allocate = [&] { return cudaMalloc(&pointer, 64); };
  const auto fork = [&] { return cudaEventRecord(event, stream), cudaStreamWaitEvent(other, event); };
  const auto launch_in = [&](cudaStream_t in) { return append<<<1, 1, 0, in>>>(number, 0), cudaGetLastError(); };
  SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaEventRecord(joined, other));
  CAPTURING(Global, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CAPTURING(Global, cudaStreamSynchronize(stream));
  CAPTURING(Global, cudaStreamQuery(stream));
  CAPTURING(Global, cudaStreamSynchronize(other));
  CAPTURING(Relaxed, cudaStreamSynchronize(other));
  CAPTURING(Global, cudaEventQuery(joined));
  CAPTURING(Relaxed, cudaDeviceSynchronize());
  CAPTURING(Global, allocate());
  CAPTURING(ThreadLocal, allocate());
  CAPTURING(Relaxed, allocate());
  CAPTURING(Global, on_other_thread(allocate));
  CAPTURING(ThreadLocal, on_other_thread(allocate));
  CAPTURING(Global, cudaFree(nullptr));
  CAPTURING(Global, cudaMallocHost(&pointer, 64));
  CAPTURING(Global, cudaMemcpy(number, pinned, 4, cudaMemcpyDefault));
  CAPTURING(Global, launch_in(nullptr));
  CAPTURING(Global, cudaStreamIsCapturing(nullptr, &status));
  CAPTURING(Global, allocate(), cudaGetLastError(), launch_in(stream));
  CAPTURING(Global, allocate(), cudaStreamIsCapturing(stream, &status), status);
  CAPTURING(Global, cudaStreamWaitEvent(stream, joined));
  CAPTURING(Global, cudaEventRecord(event, stream), cudaEventQuery(event));
  CAPTURING(Global, fork());
  CAPTURING(Global, fork(), launch_in(other));
  CAPTURING(Global, fork(), cudaStreamEndCapture(other, &graph));
  CAPTURING(Global, on_other_thread([&] { return cudaStreamEndCapture(stream, &graph); }));
  CAPTURING(Global, cudaStreamAddCallback(
                        stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  SHOW(cudaEventQuery(event));
  SHOW(cudaStreamWaitEvent(other, event));
}

void captures() {
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(number, 1);
  CHECK(cudaEventRecord(event, stream));
  CHECK(cudaStreamWaitEvent(other, event));
  append<<<1, 1, 0, stream>>>(number, 2);
  append<<<1, 1, 0, other>>>(number + 1, 0);
  CHECK(cudaEventRecord(joined, other));
  CHECK(cudaStreamWaitEvent(stream, joined));
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* latest = nullptr;
#if CUDA_VERSION >= 13000
  SHOW(GIVEN(size_t, cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &latest, nullptr, out)));
#else
  SHOW(GIVEN(size_t, cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &latest, out)));
#endif
  int* scratch = static_cast<int*>(GIVEN(void*, cudaMallocAsync(out, 64, stream)));
  CHECK(cudaMemcpyAsync(scratch, number, 4, cudaMemcpyDefault, stream));
  append<<<1, 1, 0, stream>>>(scratch, 3);
  CHECK(cudaMemcpyAsync(number, scratch, 4, cudaMemcpyDefault, stream));
  CHECK(cudaFreeAsync(scratch, stream));
  cudaGraph_t graph = GIVEN(cudaGraph_t, cudaStreamEndCapture(stream, out));
  cudaGraphNode_t nodes[16];
  size_t count = 16;
  CHECK(cudaGraphGetNodes(graph, nodes, &count));
  for (size_t index = 0; index < count; ++index)
    std::printf("%d ", GIVEN(cudaGraphNodeType, cudaGraphNodeGetType(nodes[index], out)));
  std::printf("with %zu edges\n", edges_in(graph));
  SHOW(digits());
  const cudaGraphExec_t executable = GIVEN(cudaGraphExec_t, cudaGraphInstantiate(out, graph));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaGraphLaunch(executable, stream));
  SHOW(digits_after(executable));
  CHECK(cudaGraphExecDestroy(executable));

  int digit = 4;
  void* arguments[] = {&number, &digit};
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync_ptsz(number, 0, 4, nullptr));
  for (int repeat = 0; repeat < 3; ++repeat)
    CHECK(cudaLaunchKernel_ptsz(reinterpret_cast<void*>(append), 1, 1, arguments, 0, nullptr));
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  SHOW(nodes_in(graph));
  SHOW(digits_after(graph));
}

void graphs() {
  const auto new_graph = [] { return GIVEN(cudaGraph_t, cudaGraphCreate(out, 0)); };
  const auto add_edge = [](cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDA_VERSION >= 13000
    return cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
#else
    return cudaGraphAddDependencies(graph, &from, &to, 1);
#endif
  };
  int digit = 0;
  void* arguments[] = {&number, &digit};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
  const auto add_digit = [&](cudaGraph_t graph, int value) {
    digit = value;
    return GIVEN(cudaGraphNode_t, cudaGraphAddKernelNode(out, graph, nullptr, 0, &launch));
  };
  const cudaGraph_t graph = new_graph();
  const cudaGraphNode_t second = add_digit(graph, 2);
  const cudaGraphNode_t first = add_digit(graph, 1);
  SHOW(add_edge(graph, first, second));
  SHOW(add_edge(graph, first, second));
  const cudaGraphExec_t executable = GIVEN(cudaGraphExec_t, cudaGraphInstantiate(out, graph));
  SHOW(digits_after(executable));
  const auto found = GIVEN(cudaKernelNodeParams, cudaGraphKernelNodeGetParams(second, out));
  SHOW(found.func == launch.func && *static_cast<int*>(found.kernelParams[1]) == 2);
  digit = 7;
  CHECK(cudaGraphExecKernelNodeSetParams(executable, second, &launch));
  SHOW(digits_after(executable));
  CHECK(cudaGraphNodeSetEnabled(executable, first, 0));
  SHOW(digits_after(executable));
  CHECK(cudaGraphNodeSetEnabled(executable, first, 1));

  const cudaGraph_t clone = GIVEN(cudaGraph_t, cudaGraphClone(out, graph));
  digit = 9;
  CHECK(cudaGraphKernelNodeSetParams(GIVEN(cudaGraphNode_t, cudaGraphNodeFindInClone(out, first, clone)), &launch));
  cudaGraphExecUpdateResultInfo outcome;
  SHOW(cudaGraphExecUpdate(executable, clone, &outcome));
  SHOW(digits_after(executable));
  const cudaGraph_t empties = new_graph();
  const cudaGraphNode_t later = GIVEN(cudaGraphNode_t, cudaGraphAddEmptyNode(out, empties, nullptr, 0));
  SHOW((cudaGraphExecUpdate(executable, empties, &outcome), outcome.result));
  const cudaGraphNode_t earlier = GIVEN(cudaGraphNode_t, cudaGraphAddEmptyNode(out, empties, nullptr, 0));
  CHECK(add_edge(empties, earlier, later));
  SHOW(cudaGraphExecUpdate(executable, empties, &outcome));
  SHOW(outcome.result);
  CHECK(add_edge(empties, later, earlier));
  cudaGraphExec_t cyclic;
  SHOW(cudaGraphInstantiate(&cyclic, empties));

  const cudaGraph_t all = new_graph();
  const cudaMemsetParams fill{number, 0, 5, 4, 1, 1};
  const cudaHostNodeParams call{[](void*) { *pinned = *pinned * 10 + 3; }, nullptr};
  const cudaMemcpy3DParms back{nullptr,           {},        {pinned, 4, 1, 1}, nullptr, {},
                               {number, 4, 1, 1}, {4, 1, 1}, cudaMemcpyDefault};
  cudaGraphNode_t last = GIVEN(cudaGraphNode_t, cudaGraphAddMemsetNode(out, all, nullptr, 0, &fill));
  SHOW(GIVEN(cudaMemsetParams, cudaGraphMemsetNodeGetParams(last, out)).value);
  SHOW(cudaGraphKernelNodeSetParams(last, &launch));
  last = GIVEN(cudaGraphNode_t, cudaGraphAddChildGraphNode(out, all, &last, 1, graph));
  SHOW(nodes_in(GIVEN(cudaGraph_t, cudaGraphChildGraphNodeGetGraph(last, out))));
  last = GIVEN(cudaGraphNode_t, cudaGraphAddMemcpyNode1D(out, all, &last, 1, pinned, number, 4, cudaMemcpyDefault));
  last = GIVEN(cudaGraphNode_t, cudaGraphAddHostNode(out, all, &last, 1, &call));
  last = GIVEN(cudaGraphNode_t, cudaGraphAddMemcpyNode(out, all, &last, 1, &back));
  SHOW(GIVEN(cudaMemcpy3DParms, cudaGraphMemcpyNodeGetParams(last, out)).dstPtr.ptr == number);
  last = GIVEN(cudaGraphNode_t,
               cudaGraphAddMemcpyNodeToSymbol(out, all, &last, 1, first_value, number, 4, 0, cudaMemcpyDefault));
  last = GIVEN(cudaGraphNode_t, cudaGraphAddEventRecordNode(out, all, &last, 1, event));
  SHOW(cudaGraphAddEmptyNode(&last, all, &first, 1));
  SHOW(GIVEN(size_t, cudaGraphGetRootNodes(all, nullptr, out)));
  SHOW(digits_after(all));
  SHOW(cudaEventQuery(event));
  SHOW(GIVEN(int, cudaMemcpyFromSymbol(out, first_value, 4)));
  CHECK(cudaGraphDestroyNode(second));
  SHOW(edges_in(graph));
  SHOW(digits_after(graph));
}

void reset() {
  const auto free_gibibytes = [] {
    size_t total = 0;
    return GIVEN(size_t, cudaMemGetInfo(out, &total)) >> 30;
  };
  CHECK(cudaDeviceReset());
  GIVEN(void*, cudaMalloc(out, size_t{10} << 30));
  SHOW(free_gibibytes());
  CHECK(cudaDeviceReset());
  SHOW(free_gibibytes());
  SHOW(GIVEN(int, cudaMemcpyFromSymbol(out, first_value, 4)));
}

/// The arguments are this source as a cubin and as a fat binary, and the name of a part if only that is to run.
int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  CHECK(cudaMalloc(&number, 1 << 20));
  CHECK(cudaMallocHost(&pinned, 4096));
  for (cudaStream_t* each : {&stream, &other}) CHECK(cudaStreamCreate(each));
  for (cudaEvent_t* each : {&event, &joined}) CHECK(cudaEventCreate(each));
#define PART(call)                                                         \
  if (argc < 4 || std::strncmp(#call, argv[3], std::strlen(argv[3])) == 0) \
  (std::printf("\n== %s\n", #call), CHECK(cudaMemset(number, 0, 4)), call)
  PART(device());
  PART(contexts());
  PART(memory());
  PART(pools());
  PART(virtual_memory());
  PART(arrays());
  PART(tensor_maps());
  PART(modules(argv[1], argv[2]));
  PART(kernels());
  PART(streams());
  PART(captures());
  PART(graphs());
  PART(capture_rules());
  PART(reset());
}
