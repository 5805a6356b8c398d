// An ordinary CUDA benchmark for Hopper, which knows nothing of smsp. It prints about the same times either way:
//   nvcc -arch=sm_90 -cudart shared benchmark.cu -lcuda
//   ./a.out on an H100, or smsp run -- ./a.out with no GPU
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cuda/barrier>
#include <cuda/ptx>
#include <vector>

#define CHECK(call)                                                    \
  if (const int error = (call); error != 0) {                          \
    std::fprintf(stderr, "line %d failed with %d\n", __LINE__, error); \
    std::exit(1);                                                      \
  }

constexpr int kThreads = 256;
constexpr int kSide = 4096;  // of a square matrix of floats
constexpr int kTile = 64;
constexpr int kClusterBlocks = 4;

struct Arrays {
  const float* in;
  float* out;
  int count;
};

__constant__ int steps;

// The logistic map, for as many steps as the host has put in constant memory.
__global__ void logistic(Arrays arrays) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= arrays.count) return;
  float x = arrays.in[index];
  for (int step = 0; step < steps; ++step) x = 3.7f * x * (1 - x);
  arrays.out[index] = x;
}

// One warp sums each row. The rows differ in length, and `offsets` says where each starts.
__global__ void ragged_sums(Arrays arrays, const int* offsets) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= arrays.count) return;
  float sum = 0;
  for (int index = offsets[row] + threadIdx.x % 32; index < offsets[row + 1]; index += 32) sum += arrays.in[index];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
  if (threadIdx.x % 32 == 0) arrays.out[row] = sum;
}

// A cluster divides each row by its sum. Every block sums its part, and reads the others' sums from their shared
// memory.
__global__ void cluster_normalize(Arrays arrays) {
  const auto cluster = cooperative_groups::this_cluster();
  __shared__ float warp_sums[kThreads / 32];
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 four = reinterpret_cast<const float4*>(arrays.in)[index];
  float sum = four.x + four.y + four.z + four.w;
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  cluster.sync();
  const int lane = threadIdx.x % 32;
  sum = cluster.map_shared_rank(warp_sums, lane / (kThreads / 32))[lane % (kThreads / 32)];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  const float scale = __fdividef(1, sum);
  reinterpret_cast<float4*>(arrays.out)[index] = {four.x * scale, four.y * scale, four.z * scale, four.w * scale};
  cluster.sync();
}

// TMA brings a tile in, the block doubles it, and TMA writes it out.
__global__ void tile_scale(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out) {
  namespace ptx = cuda::ptx;
  __shared__ alignas(128) float tile[kTile * kTile];
  __shared__ uint64_t arrived;
  const int32_t corner[] = {static_cast<int32_t>(blockIdx.x * kTile), static_cast<int32_t>(blockIdx.y * kTile)};
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&arrived, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived, sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, corner, &arrived);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {
  }
  for (int index = threadIdx.x; index < kTile * kTile; index += kThreads) tile[index] *= 2;
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &out, corner, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>{});
  }
}

CUtensorMap map_of(const float* matrix) {
  const cuuint64_t sizes[] = {kSide, kSide}, strides[] = {kSide * sizeof(float)};
  const cuuint32_t box[] = {kTile, kTile}, element_strides[] = {1, 1};
  CUtensorMap map;
  CHECK(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, const_cast<float*>(matrix), sizes, strides,
                               box, element_strides, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return map;
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy;
  CHECK(cudaMalloc(&copy, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

// Times a launch, and prints its rate. `work` is the number of operations or bytes in one launch.
template <class Launch>
void report(const char* name, double work, const char* unit, Launch launch) {
  constexpr int kRepeats = 20;
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  launch();
  CHECK(cudaEventRecord(start));
  for (int repeat = 0; repeat < kRepeats; ++repeat) launch();
  CHECK(cudaEventRecord(stop));
  CHECK(cudaEventSynchronize(stop));
  CHECK(cudaGetLastError());
  float milliseconds;
  CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
  const double microseconds = 1000.0 * milliseconds / kRepeats;
  std::printf("%-18s %7.1f us %6.2f %s\n", name, microseconds, work / microseconds / 1e6, unit);
}

int main() {
  cudaDeviceProp gpu;
  CHECK(cudaGetDeviceProperties(&gpu, 0));
  std::printf("%s, %d SMs\n", gpu.name, gpu.multiProcessorCount);

  std::vector<float> values(kSide * kSide);
  for (float& value : values) value = static_cast<float>(std::rand()) / RAND_MAX;
  const double matrix_bytes = values.size() * sizeof(float);
  const float* in = on_device(values);
  float* out;
  CHECK(cudaMalloc(&out, matrix_bytes));

  const int points = 1 << 20, step_count = 1000;
  CHECK(cudaMemcpyToSymbol(steps, &step_count, sizeof step_count));
  report("logistic", 3.0 * points * step_count, "TFLOP/s", [&] {
    logistic<<<points / kThreads, kThreads>>>({in, out, points});
  });

  const int rows = 16384;
  std::vector<int> offsets = {0};
  for (int row = 0; row < rows; ++row) offsets.push_back(offsets.back() + 64 + std::rand() % 1800);
  const int* device_offsets = on_device(offsets);
  report("ragged_sums", offsets.back() * sizeof(float), "TB/s", [&] {
    ragged_sums<<<rows * 32 / kThreads, kThreads>>>({in, out, rows}, device_offsets);
  });

  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {kClusterBlocks, 1, 1};
  const cudaLaunchConfig_t config{kSide * kClusterBlocks, kThreads, 0, nullptr, &cluster, 1};
  report("cluster_normalize", 2 * matrix_bytes, "TB/s", [&] {
    CHECK(cudaLaunchKernelEx(&config, cluster_normalize, Arrays{in, out, kSide}));
  });

  const CUtensorMap in_map = map_of(in), out_map = map_of(out);
  report("tile_scale", 2 * matrix_bytes, "TB/s",
         [&] { tile_scale<<<dim3(kSide / kTile, kSide / kTile), kThreads>>>(in_map, out_map); });
}
