// What happens when many threads meet at a few addresses: atomics, locks, retries, flags and plain reads.
#include "bench.cuh"

enum Operation { kAddFloat, kAddInteger, kFetchAddInteger, kFetchAddFloat, kAddDouble, kMaxInteger };
constexpr const char* kOperationNames[] = {"add_f32",       "add_u32", "fetch_add_u32",
                                           "fetch_add_f32", "add_f64", "max_u32"};

/// The lanes of a warp spread over `in_warp` addresses, and the warps over `sets` of those. All are `stride` apart.
template <Operation kOperation>
__global__ void update(char* memory, uint32_t in_warp, uint32_t sets, uint32_t stride, uint32_t* out) {
  const uint32_t thread = grid_index();
  char* const address = memory + size_t{thread / 32 % sets * in_warp + thread % in_warp} * stride;
  uint32_t seen = 0;
  if (kOperation == kAddFloat) atomicAdd(reinterpret_cast<float*>(address), 1.f);
  if (kOperation == kAddInteger) atomicAdd(reinterpret_cast<uint32_t*>(address), 1);
  if (kOperation == kFetchAddInteger) seen = atomicAdd(reinterpret_cast<uint32_t*>(address), 2);
  if (kOperation == kFetchAddFloat) seen = atomicAdd(reinterpret_cast<float*>(address), 1.f) < 0;
  if (kOperation == kAddDouble) atomicAdd(reinterpret_cast<double*>(address), 1.);
  if (kOperation == kMaxInteger) atomicMax(reinterpret_cast<uint32_t*>(address), thread);
  if (seen == 1) *out = seen;
}

template <Operation kOperation>
void read_hot_addresses() {
  constexpr uint32_t kWarps = 16384;
  static char* const memory = allocate<char>(64 * kMiB);
  const auto read = [&](uint32_t in_warp, uint32_t sets, uint32_t stride) {
    if (kOperation == kAddDouble) stride = std::max(stride, 8u);
    const auto run = [&] {
      launch(update<kOperation>, {kWarps / 8, 256}, memory, in_warp, sets, stride, reinterpret_cast<uint32_t*>(memory));
    };
    Reading()("operation", kOperationNames[kOperation])("in_warp", in_warp)("sets", sets)("stride", stride)(
        "warps", kWarps)("microseconds", microseconds_of(run));
  };
  for (const uint32_t stride : {4, 32, 128, 4096}) {
    for (const uint32_t in_warp : {1, 2, 4, 8, 16, 32}) read(in_warp, 1, stride);
    for (const uint32_t sets : {2, 4, 8, 16, 64, 256}) read(1, sets, stride);
  }
  for (const uint32_t sets : {2, 4, 8, 16, 64, 256}) read(32, sets, 4);
}

void hot_addresses() {
  read_hot_addresses<kAddFloat>();
  read_hot_addresses<kAddInteger>();
  read_hot_addresses<kFetchAddInteger>();
  read_hot_addresses<kFetchAddFloat>();
  read_hot_addresses<kAddDouble>();
  read_hot_addresses<kMaxInteger>();
}

/// Each block updates lines of its own, and then one total that all share.
__global__ void update_own_and_total(float* own, uint32_t own_lines, uint32_t updates, float* total) {
  for (uint32_t n = 0; n < updates; ++n) {
    atomicAdd(own + ((blockIdx.x * updates + n) * blockDim.x + threadIdx.x) % (own_lines * 32), 1.f);
  }
  atomicAdd(total, 1.f);
}

void hot_beside_others() {
  float* const own = allocate<float>(64 * kMiB);
  float* const total = allocate<float>(1);
  for (const uint32_t lines : {1 << 16, 1 << 21}) {
    for (const uint32_t updates : {0, 4, 16, 64}) {
      Reading()("own_lines", lines)("updates", updates)("warps", 32768)(
          "microseconds", microseconds_of([&] {
            launch(update_own_and_total, {4096, 256}, own, lines, updates, total);
          }));
    }
  }
}

/// The first lane of each warp takes the lock once.
template <bool kFenced>
__global__ void take_lock(int* lock, volatile int* count) {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (kFenced) {
    __threadfence();
    *count = *count + 1;
    __threadfence();
  }
  atomicExch(lock, 0);
}

void lock_handover() {
  int* const memory = allocate<int>(kMiB);
  for (const bool fenced : {false, true}) {
    for (const auto& [blocks, warps] :
         {std::pair{1, 1}, {8, 1}, {32, 1}, {132, 1}, {528, 1}, {1056, 1}, {2112, 1}, {4224, 1}, {1, 16}, {132, 4}}) {
      const auto run = [&, blocks = blocks, warps = warps] {
        launch(fenced ? take_lock<true> : take_lock<false>, {blocks, 32 * warps}, memory, memory + 65536 + 128);
      };
      Reading()("fenced", fenced)("blocks", blocks)("warps", warps)("microseconds", microseconds_of(run));
    }
  }
}

/// The first `lanes` of each warp add to one of `totals` by compare-and-swap.
__global__ void add_by_swapping(uint32_t* memory, uint32_t lanes, uint32_t totals) {
  if (threadIdx.x % 32 >= lanes) return;
  uint32_t* const total = memory + grid_index() % totals;
  uint32_t seen = *total, expected;
  do {
    expected = seen;
    seen = atomicCAS(total, expected, expected + 1);
  } while (seen != expected);
}

void swap_retries() {
  uint32_t* const memory = allocate<uint32_t>(kMiB);
  const auto read = [&](uint32_t blocks, uint32_t threads, uint32_t lanes, uint32_t totals) {
    Reading()("blocks", blocks)("threads", threads)("lanes", lanes)("totals", totals)(
        "microseconds", microseconds_of([&] {
          launch(add_by_swapping, {blocks, threads}, memory, lanes, totals);
        }));
  };
  for (const uint32_t blocks : {1, 2, 4, 8, 16, 32, 64}) read(blocks, 128, 32, 1);
  for (const uint32_t blocks : {8, 32, 132, 528, 2112}) read(blocks, 32, 1, 1);
  for (const uint32_t totals : {4, 32, 256, 4096}) read(64, 128, 32, totals);
  read(1, 32, 32, 1);
  read(1, 1024, 32, 1);
}

/// Each block waits for the flag of the one before it.
template <bool kFenced>
__global__ void pass_flag(volatile int* flags) {
  if (blockIdx.x > 0) {
    while (flags[blockIdx.x - 1] == 0) {
    }
  }
  if (kFenced) __threadfence();
  flags[blockIdx.x] = 1;
}

void flag_handover() {
  int* const flags = allocate<int>(kMiB);
  for (const bool fenced : {false, true}) {
    for (const uint32_t blocks : {32, 132, 1056, 4224, 16896}) {
      const auto run = [&] { launch(fenced ? pass_flag<true> : pass_flag<false>, {blocks, 1}, flags); };
      Reading()("fenced", fenced)("blocks", blocks)(
          "microseconds", microseconds_of(run, [&] { CHECK(cudaMemsetAsync(flags, 0, blocks * sizeof(int))); }));
    }
  }
}

/// Every warp reads `sectors` of each of four lines, among the first `lines`, past L1.
__global__ void read_few_lines(const uint32_t* memory, uint32_t lines, uint32_t sectors, uint32_t* out) {
  const uint32_t lane = threadIdx.x % 32;
  uint32_t sum = 0;
#pragma unroll 8
  for (uint32_t n = 0; n < 64; ++n) {
    const uint32_t line = (grid_index() / 32 * 68 + n * 4 + lane / 8) & (lines - 1);
    sum += __ldcg(memory + line * 32 + (lane & (sectors - 1)) * 8);
  }
  if (sum == 1) *out = sum;
}

void hot_lines() {
  uint32_t* const memory = allocate<uint32_t>(4 * kMiB);
  for (const uint32_t sectors : {1, 2, 4}) {
    for (uint32_t lines = 4; lines <= 65536; lines *= 2) {
      const auto run = [&] { launch(read_few_lines, {4224, 256}, memory, lines, sectors, memory); };
      Reading()("lines", lines)("sectors", sectors)("requests", 4224 * 8 * 64 * 4)("microseconds",
                                                                                   microseconds_of(run));
    }
  }
}

__global__ void add_in_shared_memory(uint32_t words, uint32_t adds, float* out) {
  __shared__ float sums[32];
  sums[threadIdx.x % 32] = 0;
  __syncthreads();
  for (uint32_t n = 0; n < adds; ++n) atomicAdd(sums + threadIdx.x % words, 1.0F);
  __syncthreads();
  *out = sums[0];
}

/// An addition of floats in shared memory is a loop of compare-and-swap.
void shared_swaps() {
  constexpr uint32_t kAdds = 40;
  float* const out = allocate<float>(1);
  for (const uint32_t words : {1, 8, 32}) {
    for (uint32_t threads = 32; threads <= 1024; threads *= 2) {
      const auto run = [&] { launch(add_in_shared_memory, {kSms, threads}, words, kAdds, out); };
      Reading()("words", words)("threads", threads)("adds", kAdds)("microseconds", microseconds_of(run));
    }
  }
}

enum Scatter { kStore, kReduce, kSwapSum, kSwapMaximum };

/// With `skewed`, the place is the square of a uniform number, as the nodes of a graph's edges may be.
__device__ inline uint32_t place_of(uint32_t element, uint32_t words, bool skewed) {
  const uint32_t drawn = scrambled(element + 1);
  return __umulhi(skewed ? __umulhi(drawn, drawn) : drawn, words);
}

template <Scatter kScatter>
__global__ void scatter(float* memory, uint32_t words, bool skewed, uint32_t each) {
#pragma unroll 1
  for (uint32_t n = 0; n < each; ++n) {
    const uint32_t element = grid_index() * each + n;
    float* const target = memory + place_of(element, words, skewed);
    const float value = scrambled(~element) >> 8;
    if (kScatter == kStore) *target = value;
    if (kScatter == kReduce) atomicAdd(target, value);
    if (kScatter < kSwapSum) continue;
    int seen = __float_as_int(*target), expected;
    do {
      expected = seen;
      const float old = __int_as_float(expected);
      const float wanted = kScatter == kSwapSum ? old + value : fmaxf(old, value);
      seen = atomicCAS(reinterpret_cast<int*>(target), expected, __float_as_int(wanted));
    } while (seen != expected);
  }
}

template <Scatter kScatter>
void read_scatters(const char* name, uint32_t least_words) {
  static float* const memory = allocate<float>(kMiB);
  for (const bool skewed : {false, true}) {
    for (uint32_t words = least_words; words <= kMiB; words *= 4) {
      for (const auto& [blocks, each] : {std::pair{128U, 8U}, {1024U, 1U}}) {
        const auto run = [&, blocks = blocks, each = each] {
          launch(scatter<kScatter>, {blocks, 128}, memory, words, skewed, each);
        };
        Reading()("operation", name)("skewed", skewed)("words", words)("blocks", blocks)("each", each)(
            "microseconds", microseconds_of(run, [&] { CHECK(cudaMemsetAsync(memory, 0, words * sizeof(float))); }));
      }
    }
  }
}

/// 131,072 elements go to random words.
void scattered_updates() {
  read_scatters<kStore>("store", 1);
  read_scatters<kReduce>("add_f32", 1);
  read_scatters<kSwapSum>("sum_by_swap", 16384);
  read_scatters<kSwapMaximum>("maximum_by_swap", 1);
}

template <class Count>
__global__ void count_in_shared_memory(uint32_t bins, uint32_t adds, Count* out) {
  __shared__ Count counts[1024];
  for (uint32_t bin = threadIdx.x; bin < bins; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
#pragma unroll 4
  for (uint32_t n = 0; n < adds; ++n) atomicAdd(counts + place_of(grid_index() * adds + n, bins, false), Count{1});
  __syncthreads();
  if (threadIdx.x == 0) *out = counts[0];
}

template <class Count>
void read_histograms(const char* name) {
  constexpr uint32_t kAdds = 32;
  Count* const out = allocate<Count>(1);
  for (const uint32_t bins : {4, 16, 64, 256, 1024}) {
    for (const auto& [blocks, threads] :
         {std::pair{kSms, 32}, {kSms, 128}, {kSms, 384}, {kSms, 1024}, {3 * kSms, 384}}) {
      const auto run = [&, blocks = blocks, threads = threads] {
        launch(count_in_shared_memory<Count>, {blocks, threads}, bins, kAdds, out);
      };
      Reading()("type", name)("bins", bins)("blocks", blocks)("threads", threads)("adds", kAdds)("microseconds",
                                                                                                 microseconds_of(run));
    }
  }
}

/// Only the first has an instruction of its own. The others are loops of compare-and-swap.
void shared_histogram() {
  read_histograms<uint32_t>("u32");
  read_histograms<float>("f32");
  read_histograms<unsigned long long>("u64");
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"hot_addresses", hot_addresses},
                    {"hot_beside_others", hot_beside_others},
                    {"lock_handover", lock_handover},
                    {"swap_retries", swap_retries},
                    {"flag_handover", flag_handover},
                    {"hot_lines", hot_lines},
                    {"shared_swaps", shared_swaps},
                    {"scattered_updates", scattered_updates},
                    {"shared_histogram", shared_histogram}});
}
