// What L2 keeps, and how fast device memory is.
#include "bench.cuh"

enum class Access { read, read_evict_first, write, copy, add, update };
constexpr const char* kAccessNames[] = {"read", "read evict-first", "write", "copy", "add", "update"};
constexpr int kUnroll = 4;

/// Each thread moves four vectors, `stride` apart. Two operands of a sum lie `apart` vectors from each other.
template <Access A>
__device__ void move_vectors(uint4* data, int64_t first, int64_t stride, int64_t vectors, int64_t apart) {
  uint4 x[kUnroll] = {}, y[kUnroll] = {};
  UNROLLED for (int i = 0; i < kUnroll; ++i) {
    const int64_t at = first + i * stride;
    if (at < 0 || at >= vectors) continue;
    if (A == Access::read) x[i] = __ldcg(data + at);
    if (A == Access::read_evict_first) x[i] = __ldcs(data + at);
    if (A >= Access::copy) x[i] = data[at];
    if (A == Access::add) y[i] = data[at + 2 * apart];
  }
  UNROLLED for (int i = 0; i < kUnroll; ++i) {
    const int64_t at = first + i * stride;
    const uint4 sum = {x[i].x + y[i].x, x[i].y + y[i].y + scrambled(at), x[i].z + y[i].z + 1, x[i].w + y[i].w};
    if (at < 0 || at >= vectors) continue;
    if (A >= Access::write) data[A == Access::copy || A == Access::add ? at + apart : at] = sum;
    if (A < Access::write && (x[i].x ^ x[i].y ^ x[i].z ^ x[i].w) == 0x12345) data[0] = sum;
  }
}

/// An ordinary grid, whose blocks land wherever there is room.
template <Access A>
__global__ void by_blocks(uint4* data, int64_t vectors, bool backwards) {
  const int64_t block = backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  move_vectors<A>(data, block * kUnroll * blockDim.x + threadIdx.x, blockDim.x, vectors, vectors);
}

/// One block on each SM. Pieces of 16 KiB go round `owners` SMs, and SMs whose indices agree in that modulus read the
/// same.
template <Access A>
__global__ void by_sms(uint4* data, int64_t vectors, int owners, int shift, bool backwards) {
  const int64_t round = owners * blockDim.x, own = (sm_index() + shift) % owners * blockDim.x + threadIdx.x;
  const int64_t rounds = (vectors + round - 1) / round;
  ROLLED for (int64_t i = 0; i < rounds; i += kUnroll) {
    move_vectors<A>(data, (backwards ? rounds - 1 - i : i) * round + own, backwards ? -round : round, vectors, vectors);
  }
}

enum class Order { blocks, same_sms, other_sms, all_sms, one_sm };
constexpr const char* kOrderNames[] = {"blocks", "same SMs", "other SMs", "all SMs", "one SM"};

template <Access A>
void stream_of(uint4* data, int64_t vectors, Order order, bool backwards) {
  static uint32_t launches = 0;
  if (order == Order::blocks)
    return launch(by_blocks<A>, {unsigned(vectors / 128 / kUnroll), 128}, data, vectors, backwards);
  const int shift = order == Order::other_sms ? scrambled(++launches) % kSms : 0;
  launch(by_sms<A>, {order == Order::one_sm ? 1u : kSms, 1024, 120 * kKiB}, data, vectors,
         order >= Order::all_sms ? 1 : kSms, shift, backwards);
}

uint4* arena() {
  static uint4* const memory = allocate<uint4>(3072 * kMiB / sizeof(uint4));
  return memory;
}

/// Each operand has `mib` MiB. The first starts `offset` MiB into the arena.
void stream(Access access, double mib, Order order, bool backwards = false, int offset = 0) {
  constexpr void (*kStreams[])(uint4*, int64_t, Order, bool) = {
      stream_of<Access::read>,  stream_of<Access::read_evict_first>,
      stream_of<Access::write>, stream_of<Access::copy>,
      stream_of<Access::add>,   stream_of<Access::update>};
  if (mib > 0) kStreams[int(access)](arena() + offset * kMiB / 16, mib * kMiB / 16, order, backwards);
}

Reading& describe(Reading&& reading, Access access, double mib, Order order) {
  return reading("access", kAccessNames[int(access)])("mib", mib)("order", kOrderNames[int(order)]);
}

constexpr int kSizes[] = {8, 16, 20, 24, 28, 32, 36, 40, 44, 48, 56, 64, 96, 128};

void l2_reread() {
  for (const Order order : {Order::blocks, Order::same_sms, Order::other_sms, Order::all_sms, Order::one_sm}) {
    for (const int mib : kSizes) {
      flush_l2();
      measure(describe({}, Access::read, mib, order), [&] { stream(Access::read, mib, order); });
    }
  }
  for (const Order order : {Order::blocks, Order::same_sms}) {
    for (const int mib : kSizes) {
      measure(
          describe({}, Access::read, mib, order)("backwards", true), [&] { stream(Access::read, mib, order, true); },
          [&] { flush_l2(), stream(Access::read, mib, order); });
    }
  }
  for (const int mib : kSizes) {
    flush_l2();
    measure(describe({}, Access::read_evict_first, mib, Order::blocks),
            [&] { stream(Access::read_evict_first, mib, Order::blocks); });
  }
}

void l2_writes() {
  for (const int mib : kSizes) {
    const auto write = [&] { stream(Access::write, mib, Order::blocks); };
    const auto write_once = [&] { flush_l2(), write(); };
    measure(describe({}, Access::write, mib, Order::blocks)("after", "flush"), write, flush_l2);
    measure(describe({}, Access::write, mib, Order::blocks)("after", "itself"), write);
    measure(describe({}, Access::write, mib, Order::same_sms)("after", "itself"),
            [&] { stream(Access::write, mib, Order::same_sms); });
    measure(Reading()("access", "flush")("mib", mib)("after", "write"), flush_l2, write_once);
    for (const bool backwards : {false, true}) {
      measure(
          describe({}, Access::read, mib, Order::blocks)("after", "write")("backwards", backwards),
          [&] { stream(Access::read, mib, Order::blocks, backwards); }, write_once);
    }
    measure(
        describe({}, Access::read, mib, Order::same_sms)("after", "write"),
        [&] { stream(Access::read, mib, Order::same_sms); },
        [&] { flush_l2(), stream(Access::write, mib, Order::same_sms); });
  }
}

void l2_streams() {
  for (const Access access : {Access::copy, Access::add, Access::update}) {
    for (const int mib : {2, 4, 6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64, 100}) {
      flush_l2();
      measure(describe({}, access, mib, Order::blocks), [&] { stream(access, mib, Order::blocks); });
    }
    for (const int mib : {8, 16, 32, 64}) {
      measure(
          describe({}, access, mib, Order::blocks)("after", "flush"), [&] { stream(access, mib, Order::blocks); },
          flush_l2);
    }
  }
}

/// How much of a buffer of 4 MiB is left after a stream has passed. That tells the policy of replacement.
void l2_survival() {
  const auto curve = [](Access first, int touches, Access passing, Order order) {
    for (const int mib : {8, 16, 20, 24, 28, 32, 36, 40, 48, 64, 96}) {
      Reading reading;
      reading("first", kAccessNames[int(first)])("touches", touches)("passing", kAccessNames[int(passing)]);
      measure(
          reading("passing_mib", mib)("order", kOrderNames[int(order)]), [&] { stream(Access::read, 4, order); },
          [&] {
            flush_l2();
            for (int i = 0; i < touches; ++i) stream(first, 4, order);
            stream(passing, mib, order, false, 64);
          });
    }
  };
  curve(Access::read, 1, Access::read, Order::same_sms);
  curve(Access::read, 3, Access::read, Order::same_sms);
  curve(Access::read, 1, Access::read, Order::blocks);
  curve(Access::read, 1, Access::read, Order::all_sms);
  curve(Access::read, 1, Access::write, Order::same_sms);
  curve(Access::write, 1, Access::read, Order::same_sms);
  curve(Access::write, 1, Access::write, Order::same_sms);
  curve(Access::read, 1, Access::read_evict_first, Order::same_sms);
  curve(Access::read_evict_first, 1, Access::read, Order::same_sms);
}

/// Touches `width` words at the start of every `stride`. `Prefetch` is the load's hint to L2, in bytes.
template <int Prefetch>
__global__ void sparse(uint32_t* data, int width, int stride, bool store) {
  uint32_t* const at = data + size_t(grid_index() / width) * stride + grid_index() % width;
  uint32_t word = 1;
  if (store) {
    *at = word;
    return;
  }
  if (Prefetch == 0) asm volatile("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(at));
  if (Prefetch == 128) asm volatile("ld.global.L2::128B.u32 %0, [%1];" : "=r"(word) : "l"(at));
  if (Prefetch == 256) asm volatile("ld.global.L2::256B.u32 %0, [%1];" : "=r"(word) : "l"(at));
  if (word == 0x12345) *data = 0;
}

void l2_sectors() {
  const auto touch = [](int mib, int bytes, int stride, bool store, int prefetch) {
    const auto kernel = prefetch == 0 ? sparse<0> : prefetch == 128 ? sparse<128> : sparse<256>;
    flush_l2();
    measure(Reading()("span_mib", mib)("bytes", bytes)("stride", stride)("store", store)("prefetch", prefetch), [&] {
      launch(kernel, {unsigned(mib * kMiB / stride * bytes / 4 / 512), 512}, &arena()->x, bytes / 4, stride / 4, store);
    });
  };
  for (const auto [bytes, stride] : {std::pair{4, 32},
                                     {16, 32},
                                     {4, 64},
                                     {32, 64},
                                     {4, 128},
                                     {32, 128},
                                     {64, 128},
                                     {32, 256},
                                     {128, 256},
                                     {32, 512},
                                     {128, 1024}}) {
    for (const bool store : {false, true}) touch(1024, bytes, stride, store, 0);
  }
  for (const int prefetch : {128, 256}) touch(1024, 32, 512, false, prefetch);
  for (const int mib : {8, 16, 32, 48, 64, 96}) touch(mib, 32, 128, false, 0), touch(mib, 4, 32, true, 0);
}

void device_rate() {
  stream(Access::write, 3072, Order::blocks);
  for (const Access access : {Access::read, Access::write, Access::copy, Access::add, Access::update}) {
    for (const int mib : {128, 256, 1024}) {
      for (const Order order : {Order::blocks, Order::same_sms}) {
        measure(describe({}, access, mib, order), [&] { stream(access, mib, order); });
      }
    }
  }
}

enum class Sum { f32, u32, f64, f16x2, f32x4, u32_returned, f32_returned };
constexpr const char* kSumNames[] = {"f32", "u32", "f64", "f16x2", "f32x4", "u32 returned", "f32 returned"};

/// A lane's address is `stride` bytes after its neighbour's, or random if that is negative, within `mask`.
template <Sum S>
__global__ void reduce(char* data, int stride, uint32_t mask, int turns) {
  uint32_t all = 0;
  ROLLED for (int turn = 0; turn < turns; ++turn) {
    const uint32_t index = turn * grid_threads() + grid_index();
    char* const at = data + ((stride < 0 ? scrambled(index) * 16 : index * stride) & mask);
    if (S == Sum::f32) asm volatile("red.global.add.f32 [%0], 0f3f800000;" ::"l"(at));
    if (S == Sum::u32) asm volatile("red.global.add.u32 [%0], %1;" ::"l"(at), "r"(index));
    if (S == Sum::f64) asm volatile("red.global.add.f64 [%0], %1;" ::"l"(at), "d"(1.0));
    if (S == Sum::f16x2) asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(at), "r"(index));
    if (S == Sum::f32x4) atomicAdd(reinterpret_cast<float4*>(at), float4{1, 1, 1, 1});
    if (S == Sum::u32_returned) all += atomicAdd(reinterpret_cast<uint32_t*>(at), index);
    if (S == Sum::f32_returned) all += atomicAdd(reinterpret_cast<float*>(at), 1.f);
  }
  if (all == 0x12345) *data = 0;
}

template <Sum S>
void reductions_of(int bytes) {
  const auto report = [](int stride, size_t span, unsigned threads, int turns) {
    Reading reading;
    reading("type", kSumNames[int(S)])("stride", stride)("span", span)("threads", threads);
    measure(reading("instructions", 528 * turns * ((threads + 31) / 32)), [&] {
      launch(reduce<S>, {528, threads}, reinterpret_cast<char*>(arena()), stride, span - 1, turns);
    });
  };
  for (const int stride : {bytes, 32, 128, -1}) report(stride, 8 * kMiB, 512, 32);
  report(bytes, 512 * kMiB, 512, 2048 / bytes);
  for (const size_t span : {32 * bytes, 4096, 65536}) report(bytes, span, 512, 4);
  report(0, 1, 1, 64);
  report(0, 1, 32, 16);
}

void reduction_rate() {
  reductions_of<Sum::f32>(4), reductions_of<Sum::u32>(4), reductions_of<Sum::f64>(8), reductions_of<Sum::f16x2>(4);
  reductions_of<Sum::f32x4>(16), reductions_of<Sum::u32_returned>(4), reductions_of<Sum::f32_returned>(4);
}

constexpr int kTimedLines = 64;

/// The SM `reader` times a load of each of some lines that are 4 KiB apart.
__global__ void time_lines(const uint32_t* data, uint32_t reader, uint32_t* out) {
  __shared__ uint32_t times[kTimedLines];
  if (sm_index() != reader) return;
  ROLLED for (int i = 0; i < kTimedLines; ++i) {
    const uint32_t start = cycle();
    if (__ldcg(data + i * 1056) == 0x12345) __trap();
    times[i] = cycle() - start;
  }
  ROLLED for (int i = 0; i < kTimedLines; ++i) out[i] = times[i];
}

/// The latency of lines that are nowhere, that SM 0 has read, and that the reader itself has read.
void l2_halves() {
  uint32_t* const out = allocate<uint32_t>(kTimedLines);
  const auto times = [&](int reader) {
    launch(time_lines, {kSms, 1, kWholeSm}, &arena()->x, reader, out);
    return download(out, kTimedLines);
  };
  for (const auto& gpc : gpcs()) {
    Reading reading;
    reading("sm", gpc.back())("sms_of_gpc", gpc.size());
    flush_l2(), reading("cold", times(gpc.back()));
    flush_l2(), times(0), reading("after_sm_0", times(gpc.back()));
    reading("again", times(gpc.back()));
    flush_l2(), stream(Access::write, 1, Order::one_sm), reading("after_write", times(gpc.back()));
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"l2_reread", l2_reread},
                    {"l2_writes", l2_writes},
                    {"l2_streams", l2_streams},
                    {"l2_survival", l2_survival},
                    {"l2_sectors", l2_sectors},
                    {"l2_halves", l2_halves},
                    {"device_rate", device_rate},
                    {"reduction_rate", reduction_rate}});
}
