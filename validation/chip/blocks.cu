// How blocks and clusters are dealt to the SMs.
#include "bench.cuh"

struct Stay {
  uint32_t sm, start_nanosecond, start_cycle, end_cycle;
};

/// Each block stays for `cycles`, and for a random part of `spread` more. The blocks of a cluster share that part.
__global__ void stay(Stay* out, uint32_t cycles, uint32_t spread) {
  const uint32_t start = cycle(), time = nanosecond();
  const uint32_t block = blockIdx.x + gridDim.x * blockIdx.y;
  const uint32_t end = spin_until(start, cycles + (spread ? scrambled(block / cluster_blocks()) % spread : 0));
  if (out && threadIdx.x == 0) out[block] = {sm_index(), time, start, end};
}

__global__ void nothing() {}

std::vector<Stay> stays(const Shape& shape, uint32_t cycles, uint32_t spread) {
  static Stay* const out = allocate<Stay>(1 << 16);
  launch(stay, shape, out, cycles, spread);
  return download(out, shape.grid.x * shape.grid.y);
}

void cluster_capacity() {
  Reading()("gpcs", gpcs());
  for (const int each : {1, 2, 3, 4, 8, 16}) {
    std::vector<int> counts;
    for (unsigned size = 1; size <= 16; ++size) {
      counts.push_back(clusters_that_fit(stay, {size * 64, 128, (228 / each - 1) * kKiB, size}));
    }
    Reading()("blocks_per_sm", each)("clusters_by_size", counts);
  }
}

void block_order() {
  Reading()("gpcs", gpcs());
  const auto report = [](dim3 grid, int each, dim3 cluster, uint32_t spread) {
    for (int run = 0; run < 2; ++run) {
      const auto all = stays({grid, 128, (228 / each - 1) * kKiB, cluster}, 20'000, spread);
      std::vector<int> sms, starts, cycles;
      for (const Stay& one : all) {
        sms.push_back(one.sm), cycles.push_back(one.end_cycle - one.start_cycle);
        starts.push_back(one.start_nanosecond - all[0].start_nanosecond);
      }
      Reading()("grid", grid)("blocks_per_sm", each)("cluster", cluster)("spread", spread)("sm", sms)(
          "start_nanoseconds", starts)("cycles", cycles);
    }
  };
  for (const unsigned blocks : {8, 66, 132, 200, 528}) report(blocks, 16, 0, 0);
  for (const int each : {1, 2, 4}) {
    for (const uint32_t spread : {0, 20'000}) report(kSms * each * 5 / 2, each, 0, spread);
  }
  report({12, 22}, 1, 0, 0);
  report({12, 22}, 1, {2, 1}, 0);
  report({12, 22}, 1, {1, 2}, 0);
  for (const unsigned size : {2, 4, 8, 16}) {
    report(64, 4, size, 0);
    for (const int each : {1, 2}) report(320 * each, each, size, each == 1 ? 20'000 : 0);
  }
}

/// The events see the same launches without CUPTI, in case that it slows the blocks.
void block_rate() {
  std::vector<Shape> shapes;
  for (const unsigned threads : {32, 64, 128, 256, 512, 1024}) {
    for (const size_t shared : {0, 4, 16, 48, 100, 200}) shapes.push_back({kSms * 512, threads, shared * kKiB});
  }
  for (const unsigned size : {1, 2, 4, 8}) {
    for (const size_t shared : {0, 200}) shapes.push_back({kSms * 512, 128, shared * kKiB, size});
  }
  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start) || cudaEventCreate(&end));
  std::vector<float> milliseconds;
  for (const Shape& shape : shapes) {
    launch(nothing, shape);
    CHECK(cudaEventRecord(start));
    launch(nothing, shape);
    CHECK(cudaEventRecord(end) || cudaEventSynchronize(end));
    CHECK(cudaEventElapsedTime(&milliseconds.emplace_back(), start, end));
  }
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    Reading reading;
    reading("blocks", shape.grid.x)("threads", shape.block.x)("shared", shape.shared)("cluster", shape.cluster.x);
    measure(reading("event_microseconds", 1e3 * milliseconds[i]), [&] { launch(nothing, shape); });
  }
}

/// The cycles from a block's last instruction to the first of the next on its SM, and the time of 40 such waves.
void block_turnaround() {
  constexpr uint32_t kWaves = 40, kCycles = 4000;
  for (const unsigned size : {0, 1, 2, 4, 8}) {
    for (const unsigned threads : {32, 128, 384, 1024}) {
      for (const uint32_t spread : {0, 4000}) {
        const unsigned wave = size ? size * clusters_that_fit(stay, {size, threads, kWholeSm, size}) : kSms;
        const Shape shape{wave * kWaves, threads, kWholeSm, size};
        auto all = stays(shape, kCycles, spread);
        std::stable_sort(all.begin(), all.end(), [](const Stay& a, const Stay& b) {
          return std::pair(a.sm, a.start_nanosecond) < std::pair(b.sm, b.start_nanosecond);
        });
        std::vector<int> gaps;
        for (size_t i = 1; i < all.size(); ++i) {
          if (all[i].sm == all[i - 1].sm) gaps.push_back(all[i].start_cycle - all[i - 1].end_cycle);
        }
        std::sort(gaps.begin(), gaps.end());
        Reading reading;
        reading("cluster", size)("threads", threads)("waves", kWaves)("cycles", kCycles)("spread", spread);
        reading("gap_deciles_1_5_9", std::vector{gaps[gaps.size() / 10], median(gaps), gaps[gaps.size() * 9 / 10]});
        reading("microseconds_without_stores", microseconds_of([&] { launch(stay, shape, nullptr, kCycles, spread); }));
      }
    }
  }
}

/// The highest barrier that a kernel names says how many each block holds.
template <int Barriers>
__global__ void hold_barriers(uint32_t* start_times) {
  if (threadIdx.x == 0) start_times[blockIdx.x] = nanosecond();
  asm volatile("bar.sync %0;" ::"n"(Barriers - 1));
  for (const uint32_t start = nanosecond(); nanosecond() - start < 40'000;) __nanosleep(1000);
}

template <int... Barriers>
void barrier_limits() {
  constexpr unsigned kBlocks = 40 * kSms;
  uint32_t* const out = allocate<uint32_t>(kBlocks);
  for (const auto& [barriers, kernel] : {std::pair(Barriers, &hold_barriers<Barriers>)...}) {
    launch(kernel, {kBlocks, 32}, out);
    const auto times = download(out, kBlocks);
    const auto first_wave =
        std::count_if(times.begin(), times.end(), [&](uint32_t time) { return int(time - times[0]) < 20'000; });
    Reading()("barriers", barriers)("blocks_per_sm", 1.0 * first_wave / kSms);
  }
}

void barrier_limit() { barrier_limits<1, 2, 3, 4, 5, 8, 11, 16>(); }

DEFINE_SPECIAL_REGISTER(warp_slot, "%warpid")

struct Place {
  uint32_t sm, start_cycle, slot;
};

__global__ void note_places(Place* out, uint32_t spread) {
  const uint32_t start = cycle();
  if (threadIdx.x % 32 == 0) out[grid_index() / 32] = {sm_index(), start, warp_slot()};
  spin_until(start, 20'000 + (spread ? scrambled(blockIdx.x) % spread : 0));
}

/// Only the first warp of each block has work.
__global__ void lead(uint32_t steps, float* out) {
  float values[8], sum = 0;
  for (int chain = 0; chain < 8; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 8
  for (uint32_t step = 0; step < (threadIdx.x < 32 ? steps : 0); ++step) {
    for (float& value : values) value = value * 1.0001f + 0.5f;
  }
  for (const float value : values) sum += value;
  __syncthreads();
  if (sum == 1) *out = sum;
}

/// The slot of each warp of the blocks that one SM runs. A slot's sub-partition is its number modulo 4.
void warp_places() {
  Place* const out = allocate<Place>(1 << 20);
  for (const unsigned warps : {1, 2, 3, 4, 6, 8, 16}) {
    const unsigned wave = kSms * std::min(64 / warps, 32U);
    for (const uint32_t spread : {0, 20'000}) {
      launch(note_places, {2 * wave, 32 * warps}, out, spread);
      const std::vector<Place> all = download(out, 2 * wave * warps);
      std::map<int, std::vector<uint32_t>> by_start;
      for (size_t first = 0; first < all.size(); first += warps) {
        for (size_t each = first; all[first].sm == all[0].sm && each < first + warps; ++each)
          by_start[all[first].start_cycle - all[0].start_cycle].push_back(all[each].slot);
      }
      std::vector<std::vector<uint32_t>> slots;
      for (const auto& [start, of_block] : by_start) slots.push_back(of_block);
      Reading()("warps", warps)("spread", spread)("slots", slots);
    }
    for (const unsigned blocks : {wave, 8 * wave}) {
      const auto run = [&] { launch(lead, {blocks, 32 * warps}, 512U, reinterpret_cast<float*>(out)); };
      Reading()("warps", warps)("blocks", blocks)("microseconds", microseconds_of(run));
    }
  }
}

/// Only the first `staying` warps stay. With `Registers`, those limit the blocks of an SM before its slots do.
template <int Registers>
__global__ void __maxnreg__(Registers) leave_early(uint32_t staying, uint32_t nanoseconds, float* out) {
  if (threadIdx.x / 32 >= staying) return;
  float values[Registers - 16], sum = 0;
  for (int each = 0; each < Registers - 16; ++each) values[each] = __ldca(out + each);
  for (const uint32_t start = nanosecond(); nanosecond() - start < nanoseconds;) __nanosleep(100);
  const float scale = nanosecond();
  for (const float value : values) sum = sum * scale + value;
  if (sum == 1) *out = sum;
}

/// Whether a block can have the room that some warps of others have left.
void early_exits() {
  float* const out = allocate<float>(kKiB);
  for (const auto kernel : {&leave_early<32>, &leave_early<64>}) {
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
    for (const unsigned warps : {4, 8, 16, 32}) {
      for (const uint32_t nanoseconds : {2'000, 5'000, 20'000, 50'000}) {
        for (const unsigned staying : {1U, warps}) {
          const auto run = [&] { launch(kernel, {32 * kSms, 32 * warps}, staying, nanoseconds, out); };
          Reading()("registers", attributes.numRegs)("warps", warps)("nanoseconds", nanoseconds)("staying", staying)(
              "microseconds", microseconds_of(run));
        }
      }
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"cluster_capacity", cluster_capacity},
                    {"block_order", block_order},
                    {"block_rate", block_rate},
                    {"block_turnaround", block_turnaround},
                    {"barrier_limit", barrier_limit},
                    {"warp_places", warp_places},
                    {"early_exits", early_exits}});
}
