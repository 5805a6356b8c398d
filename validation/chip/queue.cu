// What one operation of a queue means for the next: the gap between them, and the data that it leaves in L2.
#include "bench.cuh"

constexpr int kKernels = 16;

__global__ void spin(uint32_t cycles) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  spin_until(cycle(), cycles);
}

struct Queues {
  Queues() {
    for (cudaStream_t* stream : {&main, &side}) CHECK(cudaStreamCreate(stream));
    CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  }

  void hand_over(cudaStream_t from, cudaStream_t to) const {
    CHECK(cudaEventRecord(event, from));
    CHECK(cudaStreamWaitEvent(to, event));
  }

  cudaStream_t main, side;
  cudaEvent_t event;
  char* memory = allocate<char>(2 * kMiB);
};

void launch_in(cudaStream_t stream, const Shape& shape) {
  const Configuration configuration(reinterpret_cast<const void*>(spin), shape);
  cudaLaunchConfig_t config = *configuration.get();
  config.stream = stream;
  CHECK(cudaLaunchKernelEx(&config, spin, 4000U));
}

/// Queues kernels with the named thing between each two.
void queue_chain(const Queues& queues, const std::string& between, unsigned blocks) {
  const size_t bytes = between.find("MiB") == std::string::npos ? 4 : kMiB;
  for (int i = 0; i < kKernels; ++i) {
    const bool is_odd = i % 2 == 1;
    if (between.rfind("memset", 0) == 0) CHECK(cudaMemsetAsync(queues.memory, 0, bytes, queues.main));
    if (between.rfind("copy", 0) == 0)
      CHECK(cudaMemcpyAsync(queues.memory, queues.memory + kMiB, bytes, cudaMemcpyDeviceToDevice, queues.main));
    if (between == "event") CHECK(cudaEventRecord(queues.event, queues.main));
    const bool is_aside = between == "other stream" && is_odd;
    const bool forks = between == "fork and join" && is_odd;
    if (is_aside || forks) queues.hand_over(queues.main, queues.side);
    const Shape shape{blocks, 128,   between == "other carve-out" && is_odd ? kWholeSm : 0U,
                      0,      false, between == "dependent launch"};
    if (!is_aside) launch_in(queues.main, shape);
    if (is_aside || forks) launch_in(queues.side, shape), queues.hand_over(queues.side, queues.main);
  }
}

cudaGraphExec_t graph_of(const Queues& queues, const std::function<void()>& queue) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(queues.main, cudaStreamCaptureModeGlobal));
  queue();
  CHECK(cudaStreamEndCapture(queues.main, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  return executable;
}

void queue_gaps() {
  const Queues queues;
  for (const char* between : {"nothing", "dependent launch", "other carve-out", "memset", "memset of 1 MiB", "copy",
                              "copy of 1 MiB", "event", "other stream", "fork and join"}) {
    for (const unsigned blocks : {1, kSms}) {
      const std::function<void()> in_stream = [&] { queue_chain(queues, between, blocks); };
      const cudaGraphExec_t graph = graph_of(queues, in_stream);
      const std::function<void()> in_graph = [&] { CHECK(cudaGraphLaunch(graph, queues.main)); };
      for (const bool is_graph : {false, true}) {
        const auto& queue = is_graph ? in_graph : in_stream;
        spans_of(queue), spans_of(queue);
        const std::vector<Span> spans = spans_of(queue);
        std::vector<int64_t> durations, gaps;
        for (size_t i = 1; i < spans.size(); ++i) {
          durations.push_back(spans[i].end - spans[i].start);
          gaps.push_back(spans[i].start - spans[i - 1].end);
        }
        Reading()("between", between)("blocks", blocks)("graph", is_graph)("nanoseconds", median(durations))("gaps",
                                                                                                             gaps);
      }
    }
  }
}

/// Kernels in several streams that are free of each other, and that each fill the GPU.
void streams_in_turn() {
  std::vector<cudaStream_t> streams(4);
  for (cudaStream_t& stream : streams) CHECK(cudaStreamCreate(&stream));
  for (const size_t count : {1, 2, 4}) {
    for (const Shape& shape : {Shape{kSms, 128, kWholeSm}, {128, 128, kWholeSm, 2}, {2 * kSms, 1024}}) {
      const auto queue = [&] {
        for (int i = 0; i < 2 * kKernels; ++i) launch_in(streams[i % count], shape);
      };
      spans_of(queue);
      std::vector<uint64_t> ends;
      for (const Span& span : spans_of(queue)) ends.push_back(span.end);
      std::sort(ends.begin(), ends.end());
      Reading()("streams", count)("blocks", shape.grid.x)("threads", shape.block.x)("cluster", shape.cluster.x)(
          "nanoseconds_between_ends", (ends.back() - ends.front()) / (ends.size() - 1));
    }
  }
}

/// Either array may be missing, and both may be the same.
__global__ void pass(const uint4* in, uint4* out, uint32_t* never) {
  uint4 value = in != nullptr ? in[grid_index()] : uint4{};
  value.x += value.y + value.z + value.w;
  if (out != nullptr) out[grid_index()] = value;
  if (value.x == 0x12345) *never = 1;
}

/// The mean gap after a kernel that only waits, and after one that copies.
void gap_by_length() {
  constexpr size_t kMostVectors = 256 * kMiB / sizeof(uint4);
  uint4 *const source = allocate<uint4>(kMostVectors), *const result = allocate<uint4>(kMostVectors);
  const auto read = [](const char* work, const std::function<void(int)>& launch_nth) {
    const auto queue = [&] {
      for (int i = 0; i < 4 * kKernels; ++i) launch_nth(i);
    };
    spans_of(queue);
    const std::vector<Span> spans = spans_of(queue);
    uint64_t running = 0;
    for (const Span& span : spans) running += span.end - span.start;
    Reading()("work", work)("nanoseconds", running / spans.size())(
        "gap", (spans.back().end - spans.front().start - running) / (spans.size() - 1));
  };
  for (const uint32_t microseconds : {1, 2, 4, 8, 16, 32, 64, 128}) {
    read("wait", [&](int i) { launch(spin, {kSms, 128}, microseconds * 1980 + scrambled(i) % 500); });
    read("copy", [&](int i) {
      launch(pass, {microseconds * 180 + scrambled(i) % 50, 512}, source, result, &source->x);
    });
  }
}

void handed_over() {
  constexpr size_t kMostVectors = 64 * kMiB / sizeof(uint4);
  uint4 *const source = allocate<uint4>(kMostVectors), *const handed = allocate<uint4>(kMostVectors),
               *const result = allocate<uint4>(kMostVectors);
  struct Use {
    const char* name;
    uint4 *in, *out;
  };
  for (const size_t mebibytes : {4, 8, 12, 16, 20, 24, 28, 32, 40, 64}) {
    const auto run = [&](const Use& use) {
      launch(pass, {static_cast<unsigned>(mebibytes * kMiB / sizeof(uint4) / 512), 512}, use.in, use.out, &source->x);
    };
    for (const Use& first : {Use{"fill", nullptr, handed}, {"copy", source, handed}, {"read", handed, nullptr}}) {
      for (const Use& second : {Use{"read", handed, nullptr}, {"copy", handed, result}, {"update", handed, handed}}) {
        Reading reading;
        measure(
            reading("mebibytes", mebibytes)("first", first.name)("second", second.name), [&] { run(second); },
            [&] { flush_l2(), run(first); });
      }
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"queue_gaps", queue_gaps},
                    {"streams_in_turn", streams_in_turn},
                    {"gap_by_length", gap_by_length},
                    {"handed_over", handed_over}});
}
