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

/// Either array may be missing, and both may be the same.
__global__ void pass(const uint4* in, uint4* out, uint32_t* never) {
  uint4 value = in != nullptr ? in[grid_index()] : uint4{};
  value.x += value.y + value.z + value.w;
  if (out != nullptr) out[grid_index()] = value;
  if (value.x == 0x12345) *never = 1;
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
  return run_probe(argc, argv, {{"queue_gaps", queue_gaps}, {"handed_over", handed_over}});
}
