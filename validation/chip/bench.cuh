// What the chip's probes have in common. Each source file is a program, whose argument names one of its probes, and
// which prints a line of JSON for each reading. measure.py runs them.
#pragma once

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cupti.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "../kernels/cluster.cuh"

constexpr int kSms = 132;
constexpr size_t kKiB = 1024, kMiB = 1024 * 1024;
constexpr int kWholeSm = 200 * kKiB;  // So much shared memory keeps a second block off the SM.
constexpr int kRepeats = 7;

#define CHECK(call)                                                                          \
  if (const int status = (call)) {                                                           \
    std::cerr << __FILE__ << ':' << __LINE__ << ": " #call " gave error " << status << '\n'; \
    std::exit(1);                                                                            \
  }

DEFINE_SPECIAL_REGISTER(sm_index, "%smid")

/// Where the whole warp agrees, the compiler may make this an S2UR, which adds some 35 cycles to a short reading.
__device__ inline uint32_t cycle() {
  uint64_t value;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(value)::"memory");
  return value;
}

/// The timer steps by 32 ns.
__device__ inline uint32_t nanosecond() {
  uint32_t value;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(value)::"memory");
  return value;
}

__device__ inline uint32_t spin_until(uint32_t start, uint32_t cycles) {
  uint32_t now;
  do now = cycle();
  while (now - start < cycles);
  return now;
}

__host__ __device__ inline uint32_t scrambled(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352d;
  x = (x ^ x >> 15) * 0x846ca68b;
  return x ^ x >> 16;
}

/// One reading. It is printed when it goes out of scope.
class Reading {
 public:
  ~Reading() { std::cout << '{' << text_.str() << '}' << std::endl; }

  template <class T>
  Reading& operator()(const std::string& key, const T& value) {
    text_ << (text_.tellp() > 0 ? ",\"" : "\"") << key << "\":";
    put(value);
    return *this;
  }

 private:
  void put(const char* text) { text_ << '"' << text << '"'; }
  void put(const std::string& text) { put(text.c_str()); }
  void put(dim3 shape) { put(std::vector{shape.x, shape.y, shape.z}); }
  template <class T>
  void put(T number) {
    text_ << number;
  }
  template <class T>
  void put(const std::vector<T>& values) {
    text_ << '[';
    for (size_t i = 0; i < values.size(); ++i) text_ << (i ? "," : ""), put(values[i]);
    text_ << ']';
  }

  std::ostringstream text_;
};

/// Device memory that starts as zeros, and lasts as long as the program.
template <class T>
T* allocate(size_t count) {
  T* memory;
  CHECK(cudaMalloc(&memory, count * sizeof(T)));
  CHECK(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

template <class T>
std::vector<T> download(const T* memory, size_t count) {
  std::vector<T> values(count);
  CHECK(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

template <class T>
T median(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

struct Shape {
  dim3 grid, block;
  size_t shared = 0;
  dim3 cluster = 0;  // 0 for a launch without the attribute
  bool cooperative = false, dependent = false;
};

class Configuration {
 public:
  Configuration(const void* kernel, const Shape& shape) : config_{shape.grid, shape.block, shape.shared, 0, list_, 0} {
    if (shape.shared > 40 * kKiB) {
      CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared));
    }
    if (shape.cluster.x) {
      CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
      add(cudaLaunchAttributeClusterDimension).clusterDim = {shape.cluster.x, shape.cluster.y, shape.cluster.z};
    }
    if (shape.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
    if (shape.dependent)
      add(cudaLaunchAttributeProgrammaticStreamSerialization).programmaticStreamSerializationAllowed = 1;
  }
  const cudaLaunchConfig_t* get() const { return &config_; }

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    list_[config_.numAttrs].id = id;
    return list_[config_.numAttrs++].val;
  }

  cudaLaunchAttribute list_[3] = {};
  cudaLaunchConfig_t config_;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Shape& shape, Arguments... arguments) {
  CHECK(cudaLaunchKernelEx(Configuration(reinterpret_cast<const void*>(kernel), shape).get(), kernel, arguments...));
}

template <class... Parameters>
int clusters_that_fit(void (*kernel)(Parameters...), const Shape& shape) {
  int count = 0;
  CHECK(cudaOccupancyMaxActiveClusters(&count, kernel,
                                       Configuration(reinterpret_cast<const void*>(kernel), shape).get()));
  return count;
}

/// Holds the stream while the host queues the launches behind it.
static __global__ void gate(uint32_t nanoseconds) {
  for (const uint32_t start = nanosecond(); nanosecond() - start < nanoseconds;) __nanosleep(1000);
}

struct Span {
  uint64_t start, end;
  double microseconds() const { return (end - start) / 1e3; }
};

/// When CUPTI saw each kernel that `launches` queues. They run back to back.
inline std::vector<Span> spans_of(const std::function<void()>& launches) {
  static std::vector<Span> spans;
  [[maybe_unused]] static const bool enabled = [] {
    const auto lend = [](uint8_t** buffer, size_t* size, size_t* records) {
      *buffer = static_cast<uint8_t*>(std::malloc(*size = kMiB)), *records = 0;
    };
    const auto take = [](CUcontext, uint32_t, uint8_t* buffer, size_t, size_t size) {
      for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, size, &record) == CUPTI_SUCCESS;) {
        const auto* kernel = reinterpret_cast<CUpti_ActivityKernel10*>(record);
        spans.push_back({kernel->start, kernel->end});
      }
      std::free(buffer);
    };
    CHECK(cuptiActivityRegisterCallbacks(lend, take));
    CHECK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    return true;
  }();
  CHECK(cudaDeviceSynchronize());
  CHECK(cuptiActivityFlushAll(0));
  spans.clear();
  gate<<<1, 1>>>(400'000);
  launches();
  CHECK(cudaDeviceSynchronize());
  CHECK(cuptiActivityFlushAll(0));
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.start < b.start; });
  return {spans.begin() + 1, spans.end()};
}

/// Queues `before` and `kernel` seven times, and gives the median duration of the last six of `kernel`.
inline double microseconds_of(
    const std::function<void()>& kernel, const std::function<void()>& before = [] {}) {
  const auto spans = spans_of([&] {
    for (int i = 0; i < kRepeats; ++i) before(), kernel();
  });
  const size_t each = spans.size() / kRepeats;
  std::vector<double> times;
  for (int i = 2; i <= kRepeats; ++i) times.push_back(spans.at(i * each - 1).microseconds());
  return median(times);
}

/// Times the kernel. Under Nsight Compute it instead has its third run counted, and measure.py joins the two readings.
inline void measure(
    Reading& reading, const std::function<void()>& kernel, const std::function<void()>& before = [] {}) {
  if (!std::getenv("CHIP_COUNTERS")) {
    reading("microseconds", microseconds_of(kernel, before));
    return;
  }
  for (int i = 0; i < 2; ++i) before(), kernel();
  before();
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaProfilerStart());
  kernel();
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaProfilerStop());
}

static __global__ void read_through(const uint4* in, uint32_t* out) {
  if (__ldcg(in + grid_index()).x == 0x12345) *out = 1;
}

/// Fills L2 with clean lines that nothing else uses.
inline void flush_l2() {
  constexpr size_t kVectors = 256 * kMiB / sizeof(uint4);
  static uint4* const filler = allocate<uint4>(kVectors);
  read_through<<<kVectors / 1024, 1024>>>(filler, &filler->x);
}

static __global__ void note_sm(uint32_t* out) {
  out[blockIdx.x] = sm_index();
  spin_until(cycle(), 2000 + scrambled(blockIdx.x) % 4000);
}

/// The SMs of each GPC. Two SMs are in the same GPC if a cluster can span them.
inline std::vector<std::vector<int>> gpcs() {
  constexpr int kBlocks = 8000, kCluster = 8;
  uint32_t* const out = allocate<uint32_t>(kBlocks);
  launch(note_sm, {kBlocks, 32, 50 * kKiB, kCluster}, out);
  const auto sms = download(out, kBlocks);
  std::vector<int> label(kSms);
  for (int sm = 0; sm < kSms; ++sm) label[sm] = sm;
  for (int block = 0; block < kBlocks; ++block) {
    const int a = label[sms[block]], b = label[sms[block - block % kCluster]];
    std::replace(label.begin(), label.end(), std::max(a, b) + 0, std::min(a, b) + 0);
  }
  std::map<int, std::vector<int>> members;
  for (int sm = 0; sm < kSms; ++sm) members[label[sm]].push_back(sm);
  std::vector<std::vector<int>> result;
  for (const auto& [first, group] : members) result.push_back(group);
  return result;
}

inline int run_probe(int argc, char** argv, const std::map<std::string, void (*)()>& probes) {
  if (argc != 2 || !probes.count(argv[1])) {
    std::cerr << "name one probe of:";
    for (const auto& [name, probe] : probes) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  CHECK(cudaFree(nullptr));
  probes.at(argv[1])();
  CHECK(cudaDeviceSynchronize());
  return 0;
}
