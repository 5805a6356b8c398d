// The SMs' clock under load. Eight warps of each SM do one kind of work at a set pace, a ninth copies from global
// memory at a set rate, and a tenth compares the clock with the timer.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <thread>

#include "../kernels/tensor.cuh"
#include "bench.cuh"

constexpr int kWorkers = 256, kStages = 4, kStageBytes = 48 * kKiB, kPiece = 32 * kKiB, kSamples = 32;
constexpr size_t kSourceBytes = 512 * kMiB;

enum class Type { bf16, f16, f32, e4m3, f64 };
enum class Data { normal, zeros, uniform, half_zeros };
constexpr const char* kDataNames[] = {"normal", "zeros", "uniform", "half zeros"};

__device__ float drawn(uint32_t index, Data data) {
  const float u = (scrambled(2 * index) + 1.f) * 0x1p-32f, v = scrambled(2 * index + 1) * 0x1p-32f;
  const float normal = sqrtf(-2 * logf(u)) * cospif(2 * v);
  return data == Data::normal ? normal : data == Data::uniform ? v : data == Data::half_zeros ? fmaxf(normal, 0) : 0;
}

template <class T>
__global__ void draw(T* out, Data data) {
  out[grid_index()] = T(drawn(grid_index(), data) * (sizeof(T) == 8 ? 1.0123456789012345 : 1));
}

template <class T>
const char* drawn_buffer(Data data) {
  T* const out = allocate<T>(kSourceBytes / sizeof(T));
  draw<<<kSourceBytes / sizeof(T) / 1024, 1024>>>(out, data);
  return reinterpret_cast<char*>(out);
}

const char* source(Type type, Data data) {
  constexpr const char* (*kMakers[])(Data) = {drawn_buffer<nv_bfloat16>, drawn_buffer<half>, drawn_buffer<float>,
                                              drawn_buffer<__nv_fp8_e4m3>, drawn_buffer<double>};
  static std::map<std::pair<Type, Data>, const char*> made;
  const char*& buffer = made[{type, data}];
  return buffer ? buffer : buffer = kMakers[static_cast<int>(type)](data);
}

// Each kind of work has the type of its data, and the cycles for which a turn of all eight warps holds its pipe.

struct Idle {
  static constexpr Type kType = Type::bf16;
  static constexpr int kCycles = 1024;
  float sums[1] = {};
  __device__ void turn(const char*, int) { __nanosleep(100); }
};

/// Sixteen turns multiply each stage's first tile with each stage's second, and then a new sum starts.
template <Type T, int Columns, bool FromRegisters = false, bool Softmax = false>
struct Wgmma {
  static constexpr Type kType = T;
  static constexpr int kProducts = Softmax ? 16 : 2048 / Columns, kCycles = kProducts * Columns;
  float sums[Columns / 2] = {};
  uint32_t a[4][4];

  __device__ void turn(const char* pool, int turn) {
    if (FromRegisters) {
      UNROLLED for (int k = 0; k < 4; ++k)
          load_matrices(a[k], pool + turn % 4 * kStageBytes + k * 4096 + threadIdx.x * 16);
    }
    pin(sums);
    wgmma_fence();
    UNROLLED for (int i = 0; i < kProducts; ++i) {
      const int step = turn * (kProducts / 4) + i / 4, add = i || (!Softmax && turn % 8);
      const uint64_t left = tile_descriptor(pool + step % 4 * kStageBytes + warp_index() / 4 * 8192) + i % 4 * 2;
      const uint64_t right = tile_descriptor(pool + (step + step / 4) % 4 * kStageBytes + 16384) + i % 4 * 2;
      if constexpr (FromRegisters) {
        wgmma_bf16<0>(sums, a[i % 4], right, add);
      } else if constexpr (T == Type::bf16) {
        wgmma_bf16(sums, left, right, add);
      } else if constexpr (T == Type::f16) {
        wgmma_f16(sums, left, right, add);
      } else if constexpr (T == Type::f32) {
        wgmma_tf32(sums, left, right, add);
      } else {
        wgmma_e4m3(sums, left, right, add);
      }
    }
    wgmma_commit();
    wgmma_wait<0>();
    pin(sums);
    if (Softmax) {
      UNROLLED for (float& sum : sums) {
        asm volatile(
            "{ .reg .f32 t; fma.rn.f32 t, %0, 0f3db8aa3b, 0fc0400000; ex2.approx.ftz.f32 t, t;"
            "  max.f32 %0, t, %0; add.rn.f32 %0, %0, t; mul.rn.f32 %0, %0, t; }"
            : "+f"(sum));
      }
    }
  }
};

/// A warp tile of 64 by 64, with its operands from shared memory.
template <Type T>
struct Hmma {
  static constexpr Type kType = T;
  static constexpr int kCycles = 2 * 64 * 8;  // at the rate of one MMA in 8 cycles, which is wgmma's
  float sums[32][4] = {};

  __device__ void turn(const char* pool, int turn) {
    UNROLLED for (int k = 0; k < 2; ++k) {
      const char* const row = pool + (scrambled(2 * turn + k) % 160 + threadIdx.x / 32) * 1024 + lane_index() * 16;
      uint32_t a[4][4], b[4][4];
      UNROLLED for (int i = 0; i < 4; ++i) load_matrices(a[i], row + i * 512),
          load_matrices(b[i], row + 8192 + i * 512);
      UNROLLED for (int i = 0; i < 32; ++i) {
        (T == Type::bf16 ? mma_bf16 : T == Type::f16 ? mma_f16 : mma_tf32)(sums[i], a[i / 8], b[i / 2 % 4] + i % 2 * 2);
      }
    }
  }
};

struct Dmma {
  static constexpr Type kType = Type::f64;
  static constexpr int kCycles = 2 * 16 * 32;
  double sums[16][4] = {};

  __device__ void turn(const char* pool, int turn) {
    const auto* row =
        reinterpret_cast<const double2*>(pool + (scrambled(turn) % 160 + threadIdx.x / 32) * 1024) + lane_index();
    UNROLLED for (int i = 0; i < 16; ++i) {
      const double2 a = row[i / 4 * 64], c = row[i / 4 * 64 + 32], b = row[512 + i % 4 * 32];
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+d"(sums[i][0]), "+d"(sums[i][1]), "+d"(sums[i][2]), "+d"(sums[i][3])
          : "d"(a.x), "d"(a.y), "d"(c.x), "d"(c.y), "d"(b.x), "d"(b.y));
    }
  }
};

/// Outer products of 8 by 8, as in an SGEMM.
template <class Number>
struct Fma {
  static constexpr Type kType = sizeof(Number) == 8 ? Type::f64 : Type::f32;
  static constexpr int kSteps = 32 / sizeof(Number), kCycles = 1024;
  Number sums[64] = {};

  __device__ void turn(const char* pool, int turn) {
    struct alignas(16) Eight {
      Number values[8];
    };
    const auto* row = reinterpret_cast<const Eight*>(pool + (scrambled(turn) % 160 + threadIdx.x / 32) * 1024);
    UNROLLED for (int k = 0; k < kSteps; ++k) {
      const Eight a = row[k * 16 + lane_index() / 4], b = row[k * 16 + 8 + lane_index() % 4];
      UNROLLED for (int i = 0; i < 64; ++i) sums[i] += a.values[i / 8] * b.values[i % 8];
    }
  }
};

struct Load {
  int sms = kSms;
  double duty = 1;             // the share of the cycles for which the pipe is asked to work
  double bytes_per_cycle = 0;  // asked of the copy engine of each SM
  size_t footprint = 16 * kMiB;
  Data data = Data::normal;
  int microseconds = 100, repeats = kRepeats, idle_milliseconds = 10, gap_microseconds = 0;
};

struct Record {
  uint32_t sm, cycles, nanoseconds, pieces, samples, sample[kSamples][2];
};

__device__ void watch_clock(Record& record, const volatile int& done, uint32_t interval) {
  const uint32_t first_cycle = cycle(), first_time = nanosecond();
  uint32_t samples = 0;
  while (!done) {
    __nanosleep(100);
    if (samples == kSamples || nanosecond() - first_time < samples * interval) continue;
    // The edge of a timer step is far sharper than the step.
    uint32_t time = nanosecond();
    for (const uint32_t before = time; time == before;) time = nanosecond();
    record.sample[samples][0] = cycle() - first_cycle, record.sample[samples++][1] = time - first_time;
  }
  record.samples = samples;
}

__device__ uint32_t copy_pieces(char* pool, const char* from, uint32_t pieces_there, uint32_t period,
                                const volatile int& done) {
  constexpr int kDepth = 4;
  __shared__ Mbarrier landed[kDepth];
  for (Mbarrier& each : landed) each.init(1);
  fence_async_proxy();
  const uint32_t start = cycle(), first = scrambled(blockIdx.x + start);
  uint32_t piece = 0;
  ROLLED for (; !done; ++piece) {
    while (cycle() - start < piece * period) __nanosleep(40);
    if (piece >= kDepth) landed[piece % kDepth].wait((piece / kDepth + 1) % 2);
    landed[piece % kDepth].arrive_expecting(kPiece);
    bulk_load(pool + piece % 6 * kPiece, from + size_t{(first + piece) & (pieces_there - 1)} * kPiece, kPiece,
              landed[piece % kDepth]);
  }
  for (uint32_t last = piece > kDepth ? piece - kDepth : 0; last < piece; ++last)
    landed[last % kDepth].wait(last / kDepth % 2);
  return piece;
}

template <class Work>
__global__ __launch_bounds__(kWorkers + 64, 1) void loaded(Record* records, const char* from, int turns,
                                                           uint32_t period, uint32_t pieces, uint32_t piece_period,
                                                           uint32_t interval) {
  __shared__ Mbarrier filled;
  __shared__ volatile int done;
  char* const pool = tile_pool();
  Record& record = records[blockIdx.x];
  if (threadIdx.x == 0) {
    done = 0, filled.init(1), fence_async_proxy();
    filled.arrive_expecting(kStages * kStageBytes);
    bulk_load(pool, from + blockIdx.x % 8 * kStages * kStageBytes, kStages * kStageBytes, filled);
  }
  __syncthreads();
  filled.wait(0);
  if (warp_index() < kWorkers / 32) {
    Work work;
    // SMs that pause do so at different times.
    if (period > Work::kCycles) spin_until(cycle(), scrambled(blockIdx.x) % period);
    const uint32_t start = cycle(), time = nanosecond();
    ROLLED for (int turn = 0; turn < turns; ++turn) {
      while (__any_sync(kAllLanes, cycle() - start < turn * period)) __nanosleep(20);
      work.turn(pool, turn);
    }
    asm volatile("bar.sync 1, 256;" ::: "memory");
    if (threadIdx.x == 0)
      record.sm = sm_index(), record.cycles = cycle() - start, record.nanoseconds = nanosecond() - time;
    done = 1;
    uint32_t all = 0;
    UNROLLED for (int i = 0; i < sizeof(work.sums) / 4; ++i) all ^= reinterpret_cast<uint32_t*>(&work.sums)[i];
    if (all == 0x12345) record.sm = all;
  } else if (threadIdx.x == kWorkers) {
    record.pieces = piece_period ? copy_pieces(pool, from, pieces, piece_period, done) : 0;
  } else if (threadIdx.x == kWorkers + 32) {
    watch_clock(record, done, interval);
  }
}

template <class Work>
int queue(Record* records, const Load& load) {
  const uint32_t period = Work::kCycles / load.duty;
  const int turns = load.microseconds * 1750 / period;
  launch(loaded<Work>, {unsigned(load.sms), kWorkers + 64, kWholeSm}, records, source(Work::kType, load.data), turns,
         period, load.footprint / kPiece, load.bytes_per_cycle ? kPiece / load.bytes_per_cycle : 0,
         std::max(500, load.microseconds * 1000 / kSamples));
  return turns;
}

std::vector<int> megahertz_in_time(const Record& record) {
  std::vector<int> result;
  for (uint32_t i = 1; i < record.samples; ++i) {
    result.push_back(1e3 * (record.sample[i][0] - record.sample[i - 1][0]) /
                     (record.sample[i][1] - record.sample[i - 1][1]));
  }
  return result;
}

/// The figures are means over the SMs. An idle kernel of 16 microseconds follows the last launch.
template <class Work>
void report(const char* name, const Load& load, bool in_detail = false) {
  static Record* const records = allocate<Record>(256 * kSms);
  source(Work::kType, load.data), source(Idle::kType, Data::normal);
  queue<Work>(records, {1, 1, 0, kMiB, load.data, 2}), queue<Idle>(records, {1, 1, 0, kMiB, Data::normal, 2});
  CHECK(cudaDeviceSynchronize());
  std::this_thread::sleep_for(std::chrono::milliseconds(load.idle_milliseconds));
  int turns = 0;
  gate<<<1, 1>>>(200'000);
  for (int i = 0; i < load.repeats; ++i) {
    if (load.gap_microseconds) gate<<<1, 1>>>(1000 * load.gap_microseconds);
    turns = queue<Work>(records + i * kSms, load);
  }
  queue<Idle>(records + load.repeats * kSms, {kSms, 1, 0, kMiB, Data::normal, 16});
  const auto all = download(records, (load.repeats + 1) * kSms);
  std::vector<int> megahertz, by_sm(kSms);
  double cycles = 0, pieces = 0;
  for (int i = 0; i <= load.repeats; ++i) {
    double sum = 0;
    for (int block = 0; block < load.sms; ++block) {
      const Record& record = all[i * kSms + block];
      sum += 1e3 * record.cycles / record.nanoseconds;
      if (i + 1 != load.repeats) continue;
      cycles += record.cycles, pieces += record.pieces, by_sm[record.sm] = 1e3 * record.cycles / record.nanoseconds;
    }
    megahertz.push_back(sum / load.sms + 0.5);
  }
  Reading reading;
  reading("work", name)("data", kDataNames[static_cast<int>(load.data)])("sms", load.sms)("duty", load.duty);
  reading("microseconds", load.microseconds)("idle_milliseconds", load.idle_milliseconds)("gap_microseconds",
                                                                                          load.gap_microseconds);
  reading("utilisation", 1.0 * turns * Work::kCycles * load.sms / cycles)("footprint_mib", load.footprint / kMiB);
  reading("bytes_per_cycle", pieces * kPiece / cycles)("mhz_of_next_kernel", megahertz.back());
  reading("mhz", std::vector(megahertz.begin(), megahertz.end() - 1));
  if (!in_detail) return;
  reading("mhz_by_sm", by_sm)("mhz_in_first", megahertz_in_time(all[0]));
  reading("mhz_in_last", megahertz_in_time(all[(load.repeats - 1) * kSms]));
  reading("mhz_in_next_kernel", megahertz_in_time(all[load.repeats * kSms]));
}

template <class Work>
void sweep(const char* name) {
  for (const double duty : {1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1}) report<Work>(name, {kSms, duty});
  for (const int sms : {8, 33, 66, 99, 116}) report<Work>(name, {sms});
  for (const Data data : {Data::zeros, Data::uniform, Data::half_zeros}) report<Work>(name, {kSms, 1, 0, kMiB, data});
  for (const double duty : {1.0, 0.5}) {
    for (const double bytes : {12, 24, 32}) report<Work>(name, {kSms, duty, bytes});
    for (const double bytes : {4, 8, 12}) report<Work>(name, {kSms, duty, bytes, kSourceBytes});
  }
}

void clock_by_load() {
  sweep<Wgmma<Type::bf16, 256>>("wgmma bf16 n256");
  sweep<Wgmma<Type::bf16, 128>>("wgmma bf16 n128");
  sweep<Wgmma<Type::bf16, 64>>("wgmma bf16 n64");
  sweep<Wgmma<Type::bf16, 128, true>>("wgmma bf16 n128 registers");
  sweep<Wgmma<Type::bf16, 128, false, true>>("wgmma bf16 n128 softmax");
  sweep<Wgmma<Type::f16, 256>>("wgmma f16 n256");
  sweep<Wgmma<Type::f32, 256>>("wgmma tf32 n256");
  sweep<Wgmma<Type::e4m3, 256>>("wgmma e4m3 n256");
  sweep<Hmma<Type::bf16>>("hmma bf16");
  sweep<Hmma<Type::f16>>("hmma f16");
  sweep<Hmma<Type::f32>>("hmma tf32");
  sweep<Dmma>("dmma");
  sweep<Fma<float>>("ffma");
  sweep<Fma<double>>("dfma");
  sweep<Idle>("idle");
}

template <class Work>
void in_time(const char* name) {
  for (const int microseconds : {5, 10, 30, 100, 300, 1000}) {
    report<Work>(name, {kSms, 1, 24, 16 * kMiB, Data::normal, microseconds}, true);
  }
  report<Work>(name, {kSms, 1, 24, 16 * kMiB, Data::normal, 100, kRepeats, 500}, true);
  for (const int microseconds : {20, 100}) {
    for (const int gap : {5, 20, 100}) {
      report<Work>(name, {kSms, 1, 24, 16 * kMiB, Data::normal, microseconds, kRepeats, 10, gap}, true);
    }
  }
}

void clock_in_time() {
  in_time<Wgmma<Type::bf16, 256>>("wgmma bf16 n256");
  in_time<Hmma<Type::bf16>>("hmma bf16");
  in_time<Fma<float>>("ffma");
  // This comes last, since the card takes a while to leave its power limit.
  report<Wgmma<Type::bf16, 256>>("wgmma bf16 n256", {kSms, 1, 24, 16 * kMiB, Data::normal, 500, 250}, true);
}

/// The first `sms` SMs run one MMA in every `period` nanoseconds. All give their mean clock over 256 microseconds.
__global__ void rare_mma(int* megahertz, uint32_t sms, uint32_t period) {
  const uint32_t start = cycle(), time = nanosecond(), a[4] = {};
  float sums[4] = {};
  uint32_t passed = 0;
  for (uint32_t next = 0; passed < 256'000; passed = __shfl_sync(kAllLanes, nanosecond() - time, 0)) {
    if (passed < next || sm_index() >= sms) continue;
    ROLLED for (uint32_t i = 0; i < (period > 0); ++i) mma_f16(sums, a, a);
    next += period;
  }
  megahertz[sm_index()] = 1e3f * (cycle() - start) / passed + sums[0];
}

void tensor_clock() {
  int* const out = allocate<int>(kSms);
  for (const uint32_t sms : {1, kSms}) {
    for (const uint32_t period : {0, 250, 1000, 2000, 4000, 8000, 16'000, 32'000, 64'000, 256'000}) {
      for (int run = 0; run < 2; ++run) launch(rare_mma, {kSms, 32, kWholeSm}, out, sms, period);
      Reading()("sms", sms)("period_nanoseconds", period)("mhz_by_sm", download(out, kSms));
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(
      argc, argv, {{"clock_by_load", clock_by_load}, {"clock_in_time", clock_in_time}, {"tensor_clock", tensor_clock}});
}
