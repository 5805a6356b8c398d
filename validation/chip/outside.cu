// What a launch shares with the world outside it: the host's memory, textures, and launches on other streams.
#include "bench.cuh"

__global__ void read_all(const uint4* in, uint32_t* out) {
  if (in[grid_index()].x == 0x12345) *out = 1;
}

__global__ void write_all(uint4* out) { out[grid_index()] = {}; }

__global__ void chase(const volatile uint32_t* in, uint32_t steps, uint32_t* out) {
  uint32_t at = 0;
  for (uint32_t step = 0; step < steps; ++step) at += in[at] + 1024;
  *out = at;
}

void host_memory() {
  constexpr size_t kBytes = 64 * kMiB;
  uint4* host;
  CHECK(cudaHostAlloc(&host, kBytes, cudaHostAllocMapped));
  std::fill_n(host, kBytes / sizeof(uint4), uint4{});
  uint32_t* const out = allocate<uint32_t>(1);
  for (const size_t bytes : {64 * kKiB, kMiB, 8 * kMiB, kBytes}) {
    const Shape shape{bytes / sizeof(uint4) / 256, 256};
    Reading()("access", "read")("bytes", bytes)("microseconds",
                                                microseconds_of([&] { launch(read_all, shape, host, out); }));
    Reading()("access", "write")("bytes", bytes)("microseconds",
                                                 microseconds_of([&] { launch(write_all, shape, host); }));
  }
  Reading()("access", "chase")("steps", 1000)("microseconds", microseconds_of([&] {
                                                launch(chase, {1, 1}, reinterpret_cast<uint32_t*>(host), 1000, out);
                                              }));
}

/// Each thread fetches `fetches` texels, a grid apart, within the first `texels`.
template <class Texel>
__global__ void fetch_linear(cudaTextureObject_t texture, uint32_t fetches, uint32_t texels, float* out) {
  float sum = 0;
#pragma unroll 4
  for (uint32_t n = 0; n < fetches; ++n) {
    const Texel texel = tex1Dfetch<Texel>(texture, (grid_index() + n * gridDim.x * blockDim.x) & (texels - 1));
    for (size_t word = 0; word < sizeof(Texel) / 4; ++word) sum += reinterpret_cast<const float*>(&texel)[word];
  }
  if (sum == 1) *out = sum;
}

template <class Texel>
void read_texture_rate() {
  constexpr size_t kBytes = 512 * kMiB;
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {allocate<char>(kBytes), cudaCreateChannelDesc<Texel>(), kBytes};
  const cudaTextureDesc description{};
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  float* const out = allocate<float>(1);
  for (const size_t bytes : {16 * kKiB, 16 * kMiB, kBytes}) {
    const uint32_t threads = kBytes / sizeof(Texel) / 16;
    const auto run = [&] {
      launch(fetch_linear<Texel>, {threads / 256, 256}, texture, 16, bytes / sizeof(Texel), out);
    };
    Reading()("texel_bytes", sizeof(Texel))("span", bytes)("fetches", threads * 16)("microseconds",
                                                                                    microseconds_of(run));
  }
}

void texture_rate() {
  read_texture_rate<float>();
  read_texture_rate<float4>();
}

/// `kChains` independent FMAs in each step: one leaves an SM nearly idle, and eight fill it.
template <int kChains>
__global__ void multiply(uint32_t steps, float* out) {
  float values[kChains], sum = 0;
  for (int chain = 0; chain < kChains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 8
  for (uint32_t step = 0; step < steps; ++step) {
    for (float& value : values) value = value * 1.0001f + 0.5f;
  }
  for (const float value : values) sum += value;
  if (sum == 1) *out = sum;
}

/// Two launches on two streams, which become ready together.
void two_streams() {
  uint4* const memory = allocate<uint4>(128 * kMiB);
  float* const out = allocate<float>(1);
  const std::map<std::string, std::function<void(cudaStream_t, int)>> launches = {
      {"half_the_sms", [&](cudaStream_t stream, int) { multiply<8><<<66, 1024, 0, stream>>>(6000, out); }},
      {"few_warps", [&](cudaStream_t stream, int) { multiply<1><<<kSms, 128, 0, stream>>>(80000, out); }},
      {"many_waves", [&](cudaStream_t stream, int) { multiply<8><<<kSms * 80, 256, 0, stream>>>(300, out); }},
      {"stream", [&](cudaStream_t stream, int which) {
         read_all<<<256 * 1024, 256, 0, stream>>>(memory + which * 64 * kMiB, reinterpret_cast<uint32_t*>(out));
       }}};
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  for (const auto& [first, start_first] : launches) {
    const auto alone = [&, &start = start_first] { start(nullptr, 0); };
    Reading()("first", first)("microseconds", microseconds_of(alone));
    for (const auto& [second, start_second] : launches) {
      const std::vector<Span> spans =
          spans_of([&, &one = start_first, &other = start_second] { one(streams[0], 0), other(streams[1], 1); });
      const uint64_t start = spans[0].start;
      Reading()("first", first)("second", second)("later_start", (spans[1].start - start) / 1e3)(
          "ends", std::vector{(spans[0].end - start) / 1e3, (spans[1].end - start) / 1e3});
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"host_memory", host_memory}, {"texture_rate", texture_rate}, {"two_streams", two_streams}});
}
