// Kernels whose time has a cause that is easy to miss, each beside its cure. causes.sass is from:
// nvcc -cubin -arch=sm_90 causes.cu, and cuobjdump -sass causes.cubin | tr -s ' \t\n'.
#define KERNEL extern "C" __global__ void

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ float chain(float value, int steps) {
#pragma unroll 8
  for (int step = 0; step < steps; ++step) value = value * 0.999f + 1;
  return value;
}

KERNEL add_to_counters(float* counters, int mask) { atomicAdd(counters + (thread_index() & mask), 1); }

KERNEL add_by_swapping(unsigned* total) {
  for (unsigned expected = 0, seen; (seen = atomicCAS(total, expected, expected + 1)) != expected;) expected = seen;
}

KERNEL after_the_block_before(volatile int* done, float* out, int steps) {
  if (threadIdx.x == 0 && blockIdx.x > 0) {
    while (done[blockIdx.x - 1] == 0) continue;
  }
  __syncthreads();
  out[thread_index()] = chain(threadIdx.x, steps);
  __syncthreads();
  if (threadIdx.x == 0) done[blockIdx.x] = 1;
}

KERNEL longer_and_longer(float* out) { out[thread_index()] = chain(threadIdx.x, blockIdx.x / 16); }

/// A thread doubles four values, which lie side by side unless `coalesced`.
KERNEL double_four(const short* __restrict__ in, short* __restrict__ out, int coalesced) {
  const int first = 4 * blockIdx.x * blockDim.x + (coalesced ? 1 : 4) * threadIdx.x;
  const int step = coalesced ? blockDim.x : 1;
  for (int each = 0; each < 4; ++each) out[first + each * step] = 2 * in[first + each * step];
}

template <class Real>
__device__ void smooth(float* values, int steps) {
  float value = values[thread_index()];
#pragma unroll 4
  for (int step = 0; step < steps; ++step) value = value * Real(0.9) + Real(0.1);
  values[thread_index()] = value;
}
KERNEL smooth_by_doubles(float* values, int steps) { smooth<double>(values, steps); }
KERNEL smooth_by_floats(float* values, int steps) { smooth<float>(values, steps); }

/// Each warp sums one row, and then divides it by that sum. The second pass reads the row at `again`.
KERNEL normalise_rows(const float4* in, float4* out, int width, int again) {
  const int first = thread_index() / 32 * width + threadIdx.x % 32;
  float sum = 0;
#pragma unroll 2
  for (int at = 0; at < width; at += 32) {
    const float4 four = in[first + at];
    sum += four.x + four.y + four.z + four.w;
  }
#pragma unroll 2
  for (int at = 0; at < width; at += 32) {
    const float4 four = in[first * again + at];
    out[first + at] = {four.x * sum, four.y * sum, four.z * sum, four.w * sum};
  }
}

/// A thread to a row: its loads are uncoalesced, and there are few threads.
KERNEL sum_rows(const float* in, float* out, int width) {
  float sum = 0;
#pragma unroll 4
  for (int at = 0; at < width; ++at) sum += in[thread_index() * width + at];
  out[thread_index()] = sum;
}
