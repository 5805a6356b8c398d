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

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"cluster_capacity", cluster_capacity},
                    {"block_order", block_order},
                    {"block_rate", block_rate},
                    {"block_turnaround", block_turnaround},
                    {"barrier_limit", barrier_limit}});
}
