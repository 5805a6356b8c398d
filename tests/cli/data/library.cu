// A small library in two versions. Its listings are from `nvcc -cubin -arch=sm_90 [-DNEW]` and `cuobjdump -sass
// -res-usage`, with their spaces squeezed.

#ifdef NEW
#define BY_VERSION(old_value, new_value) new_value
#else
#define BY_VERSION(old_value, new_value) old_value
#endif

#ifdef NEW
// These move the variable and renumber the labels of the kernels below.
__device__ float offset;
__global__ void added(float* out) {
  if (threadIdx.x > 3) *out = offset;
}
#else
__global__ void removed(int* out) { *out = 7; }
#endif

__device__ float gain;
__global__ void same(float* out) { out[threadIdx.x] = gain; }

__global__ void BY_VERSION(old_name, new_name)(int* out) { out[threadIdx.x] += 1; }

constexpr int kUnrolling = BY_VERSION(2, 4);
__global__ void unrolled(double* out, int steps) {
  double value = *out;
#pragma unroll kUnrolling
  for (int step = 0; step < steps; ++step) value = value * value + 1;
  *out = value;
}

__global__ void column_sums(float* out, int steps) {
  __shared__ float tile[32][BY_VERSION(33, 32)];
  tile[threadIdx.x / 32 % 32][threadIdx.x % 32] = *out;
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < steps; ++step) sum += tile[threadIdx.x % 32][step % 32];
  *out = sum;
}
