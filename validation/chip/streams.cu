// How long a load waits for device memory while the whole GPU streams, at every load from light to saturating.
#include "bench.cuh"

constexpr int kBins = 256, kBinCycles = 32;

/// A warp issues kLoads loads, waits for all, and stores kStores of the values. Its wait goes into the histogram.
template <class T, int kLoads, int kStores, bool kTimed>
__global__ void stream(const T* __restrict__ in, T* __restrict__ out, int iterations, uint32_t* histogram) {
  __shared__ uint32_t bins[kBins];
  if (kTimed) {
    for (int i = threadIdx.x; i < kBins; i += blockDim.x) bins[i] = 0;
    __syncthreads();
  }
  uint32_t at = blockIdx.x * blockDim.x * kLoads + threadIdx.x;
  ROLLED for (int iteration = 0; iteration < iterations; ++iteration, at += grid_threads() * kLoads) {
    const uint32_t start = kTimed ? cycle() : 0;
    T values[kLoads];
    uint32_t sum = 0;
    UNROLLED for (int i = 0; i < kLoads; ++i) values[i] = in[at + i * blockDim.x];
    UNROLLED for (int i = 0; i < kLoads; ++i) sum += values[i].x;
    if constexpr (sizeof(T) == sizeof(uint4)) {
      UNROLLED for (int i = 0; i < kLoads; ++i) sum += values[i].y + values[i].z + values[i].w;
    }
    if (sum == 0x1234) out[0] = values[0];
    if (kTimed && lane_index() == 0) atomicAdd(bins + min((cycle() - start) / kBinCycles, kBins - 1), 1);
    UNROLLED for (int i = 0; i < kStores; ++i) out[at + i * blockDim.x] = values[i];
  }
  if (kTimed) {
    __syncthreads();
    for (int i = threadIdx.x; i < kBins; i += blockDim.x) atomicAdd(histogram + i, bins[i]);
  }
}

constexpr size_t kBytes = 256 * kMiB;

char* arena() {
  static char* const memory = allocate<char>(2 * kBytes);
  return memory;
}

std::vector<int> cycles_at(const std::vector<uint32_t>& bins, std::initializer_list<int> percentiles) {
  uint64_t all = 0;
  for (const uint32_t count : bins) all += count;
  std::vector<int> cycles;
  for (const int percentile : percentiles) {
    int bin = 0;
    for (uint64_t below = bins[0]; below * 100 < all * percentile;) below += bins[++bin];
    cycles.push_back(bin * kBinCycles + kBinCycles / 2);
  }
  return cycles;
}

template <class T, int kLoads, int kStores>
void streams_of() {
  static uint32_t* const histogram = allocate<uint32_t>(kBins);
  const auto* const in = reinterpret_cast<const T*>(arena());
  auto* const out = reinterpret_cast<T*>(arena() + kBytes);
  for (const unsigned warps : {4, 8, 16, 32, 64}) {
    const Shape shape{kSms * warps / 4, 128};
    const int iterations = std::min<size_t>(kBytes / (sizeof(T) * kLoads * kSms * warps * 32), 4096);
    Reading reading;
    reading("bytes", sizeof(T))("loads", kLoads)("stores", kStores)("warps", warps)("iterations", iterations);
    measure(reading, [&] { launch(stream<T, kLoads, kStores, false>, shape, in, out, iterations, histogram); });
    CHECK(cudaMemset(histogram, 0, kBins * sizeof(uint32_t)));
    launch(stream<T, kLoads, kStores, true>, shape, in, out, iterations, histogram);
    reading("wait_at_5_25_50_75_90_95_99", cycles_at(download(histogram, kBins), {5, 25, 50, 75, 90, 95, 99}));
  }
}

template <class T>
void streams_of_type() {
  streams_of<T, 1, 0>(), streams_of<T, 1, 1>(), streams_of<T, 2, 1>(), streams_of<T, 4, 0>(), streams_of<T, 4, 4>();
}

void loaded_latency() { streams_of_type<ushort1>(), streams_of_type<uint1>(), streams_of_type<uint4>(); }

int main(int argc, char** argv) { return run_probe(argc, argv, {{"loaded_latency", loaded_latency}}); }
