// What a launch costs beside its blocks' own cycles.
#include "bench.cuh"

template <int Words>
struct Parameters {
  uint32_t words[Words];
};

__global__ void nothing() {}

/// Spins, and then ends with `stores` vectors from each thread on their way.
template <int Words>
__global__ void spin(uint32_t cycles, int stores, uint4* out, const __grid_constant__ Parameters<Words> unused) {
  spin_until(cycle(), cycles);
  ROLLED for (int i = 0; i < stores; ++i) out[i * grid_threads() + grid_index()] = {cycles, 0, 0, 0};
}

void launch_cost() {
  uint4* const out = allocate<uint4>(4 * kMiB);
  const auto describe = [](Reading& reading, const char* kernel, const Shape& shape) -> Reading& {
    return reading("kernel", kernel)("blocks", shape.grid.x)("threads", shape.block.x)("shared", shape.shared)(
        "cluster", shape.cluster.x)("cooperative", shape.cooperative);
  };
  const std::vector<Shape> shapes = {{1, 32},
                                     {1, 1024},
                                     {32, 128},
                                     {132, 128},
                                     {132, 1024},
                                     {264, 1024},
                                     {528, 128},
                                     {1056, 256},
                                     {2112, 128},
                                     {1, 128, kWholeSm},
                                     {132, 384, kWholeSm},
                                     {132, 384, kWholeSm, 2},
                                     {120, 384, kWholeSm, 4},
                                     {112, 128, 0, 8},
                                     {132, 128, 0, 0, true}};
  for (const Shape& shape : shapes) {
    Reading reading;
    measure(describe(reading, "nothing", shape), [&] { launch(nothing, shape); });
  }
  for (const Shape& shape : shapes) {
    Reading reading;
    measure(describe(reading, "spin", shape)("cycles", 10'000),
            [&] { launch(spin<1>, shape, 10'000, 0, out, Parameters<1>{}); });
  }
  const Shape chip{kSms, 256};
  const auto plain = [&] { launch(spin<1>, chip, 10'000, 0, out, Parameters<1>{}); };
  for (const int cycles : {0, 1000, 3000, 30'000, 100'000}) {
    measure(Reading()("kernel", "spin")("cycles", cycles),
            [&] { launch(spin<1>, chip, cycles, 0, out, Parameters<1>{}); });
  }
  measure(Reading()("kernel", "spin")("cycles", 10'000)("parameter_bytes", 1024),
          [&] { launch(spin<252>, chip, 10'000, 0, out, Parameters<252>{}); });
  measure(Reading()("kernel", "spin")("cycles", 10'000)("parameter_bytes", 4016),
          [&] { launch(spin<1000>, chip, 10'000, 0, out, Parameters<1000>{}); });
  measure(Reading()("kernel", "spin")("cycles", 10'000)("after", "another carve-out"), plain, [] {
    launch(nothing, {kSms, 128, kWholeSm});
  });
  measure(Reading()("kernel", "spin")("cycles", 10'000)("after", "flush"), plain, flush_l2);
  measure(
      Reading()("kernel", "nothing")("after", "flush"), [&] { launch(nothing, chip); }, flush_l2);
  for (const int stores : {1, 4, 16, 64}) {
    const auto storing = [&] { launch(spin<1>, chip, 10'000, stores, out, Parameters<1>{}); };
    measure(Reading()("kernel", "spin")("cycles", 10'000)("stores", stores), storing);
    measure(Reading()("kernel", "spin")("cycles", 10'000)("stores", stores)("after", "flush"), storing, flush_l2);
  }
}

/// Straight-line code that could issue an instruction in every cycle. `Copy` makes another kernel of the same length.
template <int Instructions, int Copy>
__global__ void straight(uint32_t* out, float factor) {
  float x[8];
  UNROLLED for (int i = 0; i < 8; ++i) x[i] = threadIdx.x + i;
  const uint32_t start = cycle();
  UNROLLED for (int i = 0; i < Instructions; ++i) {
    asm volatile("add.rn.f32 %0, %0, %1;" : "+f"(x[i % 8]) : "f"(1.5f + Copy));
  }
  const uint32_t end = cycle();
  if (threadIdx.x == 0) out[blockIdx.x] = end - start;
  if (x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7] == factor) *out = 0;
}

template <int Instructions>
void cold_code_of(uint32_t* out) {
  for (const unsigned blocks : {1, kSms}) {
    const Shape shape{blocks, 128};
    const std::map<std::string, std::function<void()>> predecessors = {
        {"itself", [] {}},
        {"a small kernel",
         [] {
           launch(nothing, {kSms, 128});
         }},
        {"192 KiB of code",
         [&] {
           launch(straight<12288, 1>, {kSms, 128}, out + kSms, -1.f);
         }},
        {"flush", flush_l2},
        {"192 KiB of code and flush", [&] {
           launch(straight<12288, 1>, {kSms, 128}, out + kSms, -1.f), flush_l2();
         }}};
    for (const auto& [name, before] : predecessors) {
      Reading reading;
      measure(
          reading("instructions", Instructions)("blocks", blocks)("after", name),
          [&] { launch(straight<Instructions, 0>, shape, out, -1.f); }, before);
      reading("cycles", median(download(out, blocks)));
    }
  }
}

void cold_code() {
  uint32_t* const out = allocate<uint32_t>(2 * kSms);
  cold_code_of<64>(out), cold_code_of<256>(out), cold_code_of<1024>(out), cold_code_of<4096>(out);
}

constexpr int kJumps = 14;

/// Jumps over that many instructions again and again, and notes the cycle after each jump.
template <int Skipped>
__global__ void jumping(uint32_t* out, uint32_t skips) {
  float x = threadIdx.x;
  uint32_t times[kJumps + 1] = {cycle()};
  UNROLLED for (int jump = 1; jump <= kJumps; ++jump) {
    if ((skips >> jump & 1) == 0) {
      UNROLLED for (int i = 0; i < Skipped; ++i) asm volatile("add.rn.f32 %0, %0, 0f3fc00000;" : "+f"(x));
    }
    times[jump] = cycle();
  }
  UNROLLED for (int jump = 0; jump < kJumps; ++jump) {
    if (threadIdx.x == 0) out[jump * kSms + blockIdx.x] = times[jump + 1] - times[jump];
  }
  if (x < 0) *out = 0;
}

template <int Skipped>
void cold_jumps_of(uint32_t* out) {
  const auto other_code = [&] { launch(straight<12288, 1>, {kSms, 128}, out + kJumps * kSms, -1.f); };
  const std::map<std::string, std::function<void()>> predecessors = {
      {"itself", [] {}}, {"flush", flush_l2}, {"192 KiB of code", other_code}, {"192 KiB of code and flush", [&] {
                                                                                  other_code(), flush_l2();
                                                                                }}};
  for (const auto& [name, before] : predecessors) {
    Reading reading;
    measure(
        reading("skipped_bytes", 16 * Skipped)("after", name),
        [&] {
          launch(jumping<Skipped>, {kSms, 128}, out, ~0U);
        },
        before);
    std::vector<uint32_t> cycles;
    for (int jump = 0; jump < kJumps; ++jump) cycles.push_back(median(download(out + jump * kSms, kSms)));
    reading("cycles", cycles);
  }
}

void cold_jumps() {
  uint32_t* const out = allocate<uint32_t>((kJumps + 1) * kSms);
  cold_jumps_of<32>(out), cold_jumps_of<64>(out), cold_jumps_of<128>(out), cold_jumps_of<256>(out),
      cold_jumps_of<512>(out);
}

__constant__ uint32_t table[1000];
constexpr int kConstantReads = 24;

/// The cycles of each of a chain of reads, `stride` words apart. All the words are 0.
template <bool FromTable>
__global__ void read_constants(uint32_t* out, int stride, const __grid_constant__ Parameters<1000> parameters) {
  __shared__ uint32_t times[kConstantReads];
  uint32_t at = threadIdx.x;
  ROLLED for (int i = 0; i < kConstantReads; ++i) {
    const uint32_t start = cycle();
    at += stride + (FromTable ? table[at] : parameters.words[at]);
    if (at > 2000) __trap();
    times[i] = cycle() - start;
  }
  ROLLED for (int i = 0; i < kConstantReads; ++i) out[blockIdx.x * kConstantReads + i] = times[i];
}

void cold_constants() {
  uint32_t* const out = allocate<uint32_t>(kSms * kConstantReads);
  const std::map<std::string, std::function<void()>> predecessors = {{"itself", [] {}},
                                                                     {"a small kernel",
                                                                      [] {
                                                                        launch(nothing, {kSms, 128});
                                                                      }},
                                                                     {"flush", flush_l2}};
  for (const bool from_table : {false, true}) {
    for (const int stride : {0, 16, 40}) {
      for (const auto& [name, before] : predecessors) {
        const auto kernel = from_table ? read_constants<true> : read_constants<false>;
        Reading reading;
        measure(
            reading("from", from_table ? "__constant__" : "parameters")("stride_bytes", 4 * stride)("after", name),
            [&] {
              launch(kernel, {kSms, 1}, out, stride, Parameters<1000>{});
            },
            before);
        reading("cycles", download(out + 60 * kConstantReads, kConstantReads));
      }
    }
  }
}

/// Lets the next launch start at once, waits for the one before, and spins.
__global__ void dependent(uint32_t cycles, bool early) {
  if (early) asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
  spin_until(cycle(), cycles);
}

void launch_gap() {
  for (const int mode : {0, 1, 2}) {
    for (const size_t shared : {0, kWholeSm}) {
      const auto spans = spans_of([&] {
        for (int i = 0; i < kRepeats; ++i) launch(dependent, {kSms, 128, shared, 0, false, mode > 0}, 20'000, mode > 1);
      });
      std::vector<int64_t> starts, ends;
      for (const Span& span : spans)
        starts.push_back(span.start - spans[0].start), ends.push_back(span.end - spans[0].start);
      Reading()("dependent", mode > 0)("early", mode > 1)("shared", shared)("cycles", 20'000)("starts", starts)("ends",
                                                                                                                ends);
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"launch_cost", launch_cost},
                    {"cold_code", cold_code},
                    {"cold_jumps", cold_jumps},
                    {"cold_constants", cold_constants},
                    {"launch_gap", launch_gap}});
}
