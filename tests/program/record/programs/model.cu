// Kernels of which some data decides the time and some does not. "SECRET" is in each kind that does not.
#include <cstring>
#include <vector>

__constant__ char constant_secret[8] = "SECRETc";
__device__ char device_secret[8] = "SECRETd";
__constant__ int rounds[2] = {3, 40};

__global__ void gather(const int* rows, const float* weights, float* out) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = constant_secret[index % 8] + device_secret[index % 8];
  for (int round = 0; round < rounds[1]; ++round) sum += weights[rows[index] + round];
  out[index] = sum;
}

/// Only running it shows whether a value takes the slow path of the square root or the division.
__global__ void update(float* weights, const float* moments) {
  weights[threadIdx.x] = weights[threadIdx.x] / sqrtf(moments[threadIdx.x]);
}

__global__ void look_up(const int* keys, int* out) { out[threadIdx.x] = constant_secret[keys[threadIdx.x] % 8]; }

/// Of a grid that is too large to execute in full, one block reads a trip count.
__global__ void one_in_many(const int* trips, float* out) {
  if (blockIdx.x != 123456) return;
  for (int trip = 0; trip < *trips; ++trip) atomicAdd(out, 1);
}

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

int main(int argc, char**) {
  constexpr int kRows = 1 << 15;
  std::vector<int> rows(2 * kRows);
  for (int row = 0; row < kRows; ++row) rows[row] = row * 7919 % kRows;
  std::vector<float> weights(2 * kRows, 1);
  std::memcpy(weights.data(), "SECRETwA", 8);
  if (argc > 1) {
    one_in_many<<<1 << 22, 256>>>(on_device(std::vector{77}), on_device(weights));
    return 0;
  }
  gather<<<kRows / 256, 256>>>(on_device(rows), on_device(weights), on_device(weights));
  update<<<1, 32>>>(on_device(weights), on_device(weights));
  update<<<1, 32>>>(on_device(weights), on_device(std::vector<float>(32, 1e-40F)));
  look_up<<<1, 32>>>(on_device(std::vector<int>(64)), on_device(rows));
}
