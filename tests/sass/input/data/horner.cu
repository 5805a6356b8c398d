// The kernel of the listings in this folder: nvcc -cubin -lineinfo -arch=sm_90, from CUDA 13.0.
__global__ void horner(float* values, int degree) {
  __shared__ float coefficients[64];
  coefficients[threadIdx.x % 64] = values[threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < degree; ++k) sum = sum * 0.5f + coefficients[k];
  values[threadIdx.x] = sum;
}
