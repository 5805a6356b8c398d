// What math costs a stream of loads that fills the load/store path.
#include "bench.cuh"

enum Math { kNone, kFfma, kImad, kImadWide };
constexpr const char* kMathNames[] = {"none", "FFMA", "IMAD", "IMAD.WIDE"};
constexpr int kLoads = 32;

/// Each trip has `Count` instructions of that math among its loads, which all hit.
template <Math kMath, int Count, bool Shared>
__global__ void __launch_bounds__(1024, 2) load(const int* in, int* out, int trips, int zero) {
  __shared__ int tile[32 * kLoads];
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t in_tile = __cvta_generic_to_shared(tile + lane);
  const int factor = zero * threadIdx.x;
  long long wide[4] = {lane, lane + 1, lane + 2, lane + 3};
  float real[4] = {1.F * lane, 2, 3, 4};
  int narrow[4] = {factor, zero, zero + 1, zero + 2}, loaded[8] = {}, kept = 0;
  ROLLED for (int trip = 0; trip < trips; ++trip) {
    UNROLLED for (int i = 0; i < kLoads; ++i) {
      if (Shared) {
        asm volatile("ld.volatile.shared.b32 %0, [%1];" : "=r"(loaded[i % 8]) : "r"(in_tile + i * 128));
      } else {
        asm volatile("ld.relaxed.cta.global.b32 %0, [%1];" : "=r"(loaded[i % 8]) : "l"(in + lane + i * 32) : "memory");
        // The compiler drops a global load whose result has no use.
        if (i % 2 == 1) kept ^= loaded[(i + 1) % 8] ^ loaded[(i + 2) % 8];
      }
      for (int n = i * Count / kLoads; n < (i + 1) * Count / kLoads; ++n) {
        if (kMath == kFfma) real[n % 4] = real[n % 4] * __int_as_float(factor) + real[(n + 1) % 4];
        if (kMath == kImad) narrow[n % 4] = narrow[n % 4] * factor + narrow[(n + 1) % 4];
        if (kMath == kImadWide) {
          asm volatile("mad.wide.s32 %0, %1, %2, %0;" : "+l"(wide[n % 4]) : "r"(int(wide[(n + 1) % 4])), "r"(factor));
        }
      }
    }
  }
  for (int i = 0; i < 4; ++i) kept += real[i] + wide[i] + narrow[i] + loaded[i] + loaded[i + 4];
  if (kept == 0x12345) *out = kept;
}

template <Math kMath, int... Counts>
void read_loads() {
  constexpr int kTrips = 100;
  static int* const memory = allocate<int>(32 * kLoads);
  const auto read = [&](auto kernel, int count, const char* space) {
    const auto run = [&] { launch(kernel, {2 * kSms, 1024}, memory, memory, kTrips, 0); };
    Reading()("space", space)("math", kMathNames[kMath])("among_32_loads", count)("trips", kTrips)(
        "microseconds", microseconds_of(run));
  };
  (read(load<kMath, Counts, false>, Counts, "global"), ...);
  (read(load<kMath, Counts, true>, Counts, "shared"), ...);
}

void loads_beside_math() {
  read_loads<kNone, 0>();
  read_loads<kFfma, 16, 32>();
  read_loads<kImad, 16, 32>();
  read_loads<kImadWide, 4, 8, 12, 16>();
}

int main(int argc, char** argv) { return run_probe(argc, argv, {{"loads_beside_math", loads_beside_math}}); }
