// Small uses of the CUDA runtime for the tests of smsp capture. The first argument names one. They run on a GPU too.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define CHECK(call)                                                    \
  if (const int error = (call); error != 0) {                          \
    std::fprintf(stderr, "line %d failed with %d\n", __LINE__, error); \
    std::exit(1);                                                      \
  }

struct Job {
  char tag;
  const int* in;
  int* out;
};

__constant__ int first_values[2] = {7, 8};
__constant__ int trips;

__global__ void copy(Job job, short add) { job.out[threadIdx.x] = job.in[threadIdx.x] + add; }

__global__ void spin(float* out) {
  float x = first_values[threadIdx.x % 2];
  for (int trip = 0; trip < trips; ++trip) x = x * x + 1;
  out[threadIdx.x] = x;
}

__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(128) paired(int* out) {
  __shared__ int values[100];
  values[threadIdx.x] = out[0];
  __syncthreads();
  out[threadIdx.x] = values[99 - threadIdx.x];
}

__global__ void indirect(int** outs) { outs[0][threadIdx.x] = 1; }

__device__ int device_trips;
__managed__ int managed_total;

__global__ void count() {
  for (int trip = 0; trip < device_trips; ++trip) atomicAdd(&managed_total, 1);
}

__global__ void chase(int* values) {
  for (int index = 0; index < values[0]; ++index) atomicAdd(&values[1], index);
}

__global__ void mapped(const __grid_constant__ CUtensorMap map) {}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy;
  CHECK(cudaMalloc(&copy, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

Job new_job() { return {'j', on_device<int>({1, 2, 3, 4}), on_device<int>({0, 0, 0, 0})}; }

void forms() {
  Job job = new_job();
  short add = 5;
  copy<<<dim3(3, 2), 4, 512>>>(job, add);
  void* arguments[] = {&job, &add};
  CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(copy), 2, 4, arguments));
  cudaLaunchAttribute attributes[] = {{cudaLaunchAttributeClusterDimension},
                                      {cudaLaunchAttributeProgrammaticStreamSerialization}};
  attributes[0].val.clusterDim = {4, 1, 1};
  attributes[1].val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{8, 4, 0, nullptr, attributes, 2};
  CHECK(cudaLaunchKernelEx(&config, copy, job, add));
  CHECK(cudaFuncSetAttribute(paired, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  paired<<<2, 4>>>(job.out);
  const int count = 300;
  CHECK(cudaMemcpyToSymbol(trips, &count, sizeof count));
  spin<<<1, 4>>>(reinterpret_cast<float*>(job.out));
}

void contents() {
  const Job job = new_job();
  copy<<<1, 4>>>(job, 0);
  copy<<<1, 4>>>(job, 0);
  int read[4];
  CHECK(cudaMemcpy(read, job.in, sizeof read, cudaMemcpyDeviceToHost));
  std::fprintf(stderr, "input ends with %d\n", read[3]);
  CHECK(cudaMemcpy(read, job.out, sizeof read, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(read, job.out, sizeof read, cudaMemcpyDeviceToHost));
  CHECK(cudaMemset(job.out, 1, sizeof read));
  copy<<<1, 4>>>(job, 0);
  CHECK(cudaMemcpy(job.out, job.in, sizeof read, cudaMemcpyDeviceToDevice));
  copy<<<1, 4>>>(job, 0);
  int* target = on_device<int>({9, 9, 9, 9});
  indirect<<<1, 4>>>(on_device<int*>({target}));
  copy<<<1, 4>>>({'j', target, job.out}, 0);
}

void variables() {
  const int times = 77;
  CHECK(cudaMemcpyToSymbol(device_trips, &times, sizeof times));
  managed_total = 5;
  count<<<1, 1>>>();
}

void tensor_map() {
  decltype(&cuTensorMapEncodeTiled) encode;
  CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", reinterpret_cast<void**>(&encode), 12000, 0));
  void* matrix;
  CHECK(cudaMalloc(&matrix, 300 * 1024));
  const cuuint64_t sizes[] = {500, 300}, strides[] = {1024};
  const cuuint32_t element_strides[] = {1, 1};
  CUtensorMap map;
  for (const cuuint32_t width : {72, 64}) {
    const cuuint32_t box[] = {width, 32};
    std::printf("%d\n", encode(&map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, matrix, sizes, strides, box, element_strides,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  }
  mapped<<<1, 1>>>(map);
}

void graph_update() {
  Job job = new_job();
  short add = 0;
  void* arguments[] = {&job, &add};
  cudaKernelNodeParams launch{reinterpret_cast<void*>(copy), 1, 4, 0, arguments};
  cudaGraph_t graph;
  CHECK(cudaGraphCreate(&graph, 0));
  cudaGraphNode_t node;
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  size_t nodes = 1;
  CHECK(cudaGraphGetNodes(graph, &node, &nodes));
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphLaunch(executable, nullptr));
  launch.gridDim = 2;
  CHECK(cudaGraphExecKernelNodeSetParams(executable, node, &launch));
  CHECK(cudaGraphLaunch(executable, nullptr));
  launch.gridDim = 3;
  CHECK(cudaGraphCreate(&graph, 0));
  CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  cudaGraphExecUpdateResultInfo outcome;
  CHECK(cudaGraphExecUpdate(executable, graph, &outcome));
  CHECK(cudaGraphLaunch(executable, nullptr));
}

void graph() {
  const Job job = new_job();
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(job.out, 2, 16, stream));
  copy<<<1, 4, 0, stream>>>(job, 1);
  paired<<<2, 4, 0, stream>>>(job.out);
  cudaGraph_t graph;
  CHECK(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable;
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphDestroy(graph));
  copy<<<7, 4, 0, stream>>>(job, 2);
  for (int repeat = 0; repeat < 2; ++repeat) CHECK(cudaGraphLaunch(executable, stream));
}

void ranges() {
  const Job job = new_job();
  for (unsigned blocks = 1; blocks <= 6; ++blocks) {
    if (blocks == 3) cudaProfilerStart();
    if (blocks == 5) cudaProfilerStop();
    copy<<<blocks, 4>>>(job, 0);
  }
  paired<<<2, 4>>>(job.out);
}

void threads() {
  std::vector<std::thread> all;
  for (unsigned blocks = 1; blocks <= 4; ++blocks) {
    all.emplace_back([blocks] {
      const Job job = new_job();
      for (int repeat = 0; repeat < 25; ++repeat) copy<<<blocks, 4, 0, cudaStreamPerThread>>>(job, 0);
      CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    });
  }
  for (std::thread& thread : all) thread.join();
}

void children() {
  if (fork() == 0) {
    copy<<<1, 4>>>(new_job(), 0);
    CHECK(cudaDeviceSynchronize());
    _exit(0);
  }
  wait(nullptr);
  copy<<<2, 4>>>(new_job(), 0);
}

void dies() {
  copy<<<1, 4>>>(new_job(), 0);
  CHECK(cudaDeviceSynchronize());
  std::abort();
}

void refusals() {
  const Job job = new_job();
  const auto outcome = [](const char* what) { std::printf("%s: %s\n", what, cudaGetErrorName(cudaGetLastError())); };
  copy<<<1, 1025>>>(job, 0);
  outcome("1025 threads");
  paired<<<2, 129>>>(job.out);
  outcome("past the launch bounds");
  paired<<<3, 4>>>(job.out);
  outcome("half a cluster");
  copy<<<1, 4, 49153>>>(job, 0);
  outcome("48 KiB and a byte");
  cudaFuncSetAttribute(copy, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449);
  outcome("allowing 227 KiB and a byte");
  cudaFuncSetAttribute(copy, cudaFuncAttributeMaxDynamicSharedMemorySize, 232448);
  copy<<<1, 4, 232448>>>(job, 0);
  outcome("227 KiB when allowed");
  cudaMemset(job.out, 0, 1 << 30);
  outcome("a memset past the end");
  void* huge;
  cudaMalloc(&huge, size_t{1} << 40);
  outcome("a terabyte");
  short add = 0;
  void* arguments[] = {const_cast<Job*>(&job), &add};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(copy), 100000, 4, arguments);
  outcome("a cooperative grid that does not fit");
}

void queries() {
  cudaDeviceProp gpu;
  CHECK(cudaGetDeviceProperties(&gpu, 0));
  std::printf("sm_%d%d, %d SMs, %zu of shared memory, %d of L2\n", gpu.major, gpu.minor, gpu.multiProcessorCount,
              gpu.sharedMemPerBlockOptin, gpu.l2CacheSize);
  int value;
  CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  std::printf("%d threads\n", value);
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, paired));
  std::printf("paired: %zu of shared memory, %d threads, clusters of %d\n", attributes.sharedSizeBytes,
              attributes.maxThreadsPerBlock, attributes.requiredClusterWidth);
  std::printf("properties: %d %d %zu %d %zu %d\n", gpu.warpSize, gpu.maxGridSize[2], gpu.sharedMemPerMultiprocessor,
              gpu.maxBlocksPerMultiProcessor, gpu.reservedSharedMemPerBlock, gpu.clusterLaunch);
  for (const int shared : {0, 40000}) {
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, copy, 128, shared));
    std::printf("%d blocks with %d bytes\n", value, shared);
  }
  CHECK(cudaFuncSetAttribute(copy, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  for (const unsigned blocks : {2, 4, 8}) {
    cluster.val.clusterDim = {blocks, 1, 1};
    const cudaLaunchConfig_t config{800, 128, 200000, nullptr, &cluster, 1};
    CHECK(cudaOccupancyMaxActiveClusters(&value, copy, &config));
    std::printf("%d clusters of %u\n", value, blocks);
  }
}

void huge() {
  int* memory;
  CHECK(cudaMalloc(&memory, size_t{75} << 30));
  CHECK(cudaMemset(memory, 0xff, size_t{75} << 30));
  int last;
  CHECK(cudaMemcpy(&last, memory + (size_t{75} << 28) - 1, sizeof last, cudaMemcpyDeviceToHost));
  std::printf("%d\n", last);
  copy<<<1, 4>>>({'j', memory, memory}, 0);
}

void events() {
  float* out = on_device<float>(std::vector<float>(32));
  spin<<<1, 32>>>(out);  // its first launch loads it
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  for (const auto& [count, repeats] : std::vector<std::pair<int, int>>{{5000, 1}, {10000, 1}, {10000, 1000}}) {
    CHECK(cudaMemcpyToSymbol(trips, &count, sizeof count));
    CHECK(cudaEventRecord(start));
    for (int repeat = 0; repeat < repeats; ++repeat) spin<<<1, 32>>>(out);
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    std::printf("%f\n", milliseconds);
  }
}

void guessed() {
  const Job job = new_job();
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  copy<<<1, 4>>>(job, 0);
  CHECK(cudaEventRecord(start));
  chase<<<1, 1>>>(job.out);
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  float milliseconds;
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
}

void unsupported() {
  copy<<<1, 4>>>(new_job(), 0);
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, new_job().out);
}

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenes = {{"forms", forms},
                                                    {"contents", contents},
                                                    {"graph", graph},
                                                    {"ranges", ranges},
                                                    {"threads", threads},
                                                    {"children", children},
                                                    {"dies", dies},
                                                    {"refusals", refusals},
                                                    {"queries", queries},
                                                    {"huge", huge},
                                                    {"events", events},
                                                    {"unsupported", unsupported},
                                                    {"guessed", guessed},
                                                    {"variables", variables},
                                                    {"tensor_map", tensor_map},
                                                    {"graph_update", graph_update}};
  scenes.at(argv[1])();
  CHECK(cudaDeviceSynchronize());
  return argc > 2 ? std::atoi(argv[2]) : 0;
}
