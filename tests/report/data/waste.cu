// Kernels with one kind of waste each. waste.sass is from: nvcc -cubin -arch=sm_90 waste.cu, and cuobjdump -sass.

extern "C" __global__ void copy(const float* in, float* out, int stride) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  out[index] = in[index * stride];
}

/// Each step is 8 multiply-adds.
__device__ void multiply(float (&sums)[8], float factor, int steps) {
#pragma unroll 4
  for (int step = 0; step < steps; ++step) {
    for (float& sum : sums) sum = sum * factor + 1;
  }
}

__device__ void store(const float (&sums)[8], float* out) {
  float total = 0;
  for (const float sum : sums) total += sum;
  out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

/// The lanes in `idle_mask` take no steps.
extern "C" __global__ void arithmetic(float* out, float factor, int steps, int idle_mask) {
  float sums[8];
  for (int index = 0; index < 8; ++index) sums[index] = factor * (threadIdx.x + index);
  multiply(sums, factor, (threadIdx.x & idle_mask) != 0 ? 0 : steps);
  store(sums, out);
}

extern "C" __global__ void local_array(float* out, int steps) {
  float values[16] = {};
#pragma unroll 1
  for (int step = 0; step < steps; ++step) values[step % 16] += values[(step + 5) % 16];
  out[blockIdx.x * blockDim.x + threadIdx.x] = values[0];
}
