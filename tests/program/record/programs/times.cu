// Small benchmarks of the usual kinds. With "times" each prints its name and its microseconds, and times.txt has what
// an H100 printed. The other arguments name scenes that test the clocks and the order of streams.
#include <semaphore.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Step = std::function<void()>;

__global__ void nothing() {}

__global__ void spin(float* values, int trips) {
  float x = values[threadIdx.x];
  for (int trip = 0; trip < trips; ++trip) x = x * x + 1;
  values[threadIdx.x] = x;
}

__global__ void spin_with_tile(float* values, int trips) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = values[0];
  __syncthreads();
  float x = tile[threadIdx.x ^ 1];
  for (int trip = 0; trip < trips; ++trip) x = x * x + 1;
  values[1] = x;
}

__global__ void spin_as_told(int* state, float* values) {
  float x = values[threadIdx.x];
  for (int trip = 0, trips = state[0]; trip < trips; ++trip) x = x * x + 1;
  values[threadIdx.x] = x;
  state[1] = 1;
}

__global__ void set_through(int** table, int value) { *table[0] = value; }
__global__ void bump(float* values) { values[blockIdx.x * 256 + threadIdx.x] += 1; }

__global__ void twice(const float4* from, float4* to) {
  const size_t index = blockIdx.x * size_t{256} + threadIdx.x;
  float4 value = from[index];
  value.x *= 2;
  to[index] = value;
}

template <class T>
T* allocate(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  return stream;
}

double between_events(const Step& step) {
  static cudaEvent_t start, end;
  if (!start) cudaEventCreate(&start), cudaEventCreate(&end);
  cudaEventRecord(start);
  step();
  cudaEventRecord(end);
  cudaEventSynchronize(end);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  return 1e3 * milliseconds;
}

double on_the_host(const Step& step) {
  const Clock::time_point start = Clock::now();
  step();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

void show(const char* name, double microseconds) { std::printf("%s %.2f\n", name, microseconds); }

/// The first runs include the set-up of a kernel or a graph.
void show_warm(
    const char* name, const Step& step, const Step& before = [] {}) {
  for (int run = 0; run < 3; ++run) before(), between_events(step);
  before();
  show(name, between_events(step));
}

void time_kernels(float* values) {
  float* large = allocate<float>(1 << 24);
  show_warm("large_grid", [&] { bump<<<65536, 256>>>(large); });
  show_warm("small_grid", [&] { bump<<<256, 256>>>(large); });
  show_warm("ten_grids_of_empty_blocks", [] {
    for (int run = 0; run < 10; ++run) nothing<<<67584, 1024>>>();
  });
  for (const auto& [name, percent] : {std::pair{"whole_carve_out", 100}, {"quarter_carve_out", 25}}) {
    cudaFuncSetAttribute(spin_with_tile, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
    show_warm(name, [&] { spin_with_tile<<<132 * 12, 32, 16384>>>(values, 10'000); });
  }
  int* state = allocate<int>(2);
  int** table = allocate<int*>(8193);
  cudaMemcpy(table, std::vector(8193, state).data(), 8193 * sizeof state, cudaMemcpyDefault);
  set_through<<<1, 1>>>(table, 100'000);
  show_warm("bound_from_a_kernel", [&] { spin_as_told<<<1, 32>>>(state, values); });
}

void time_memory(float* values) {
  float4 *from = allocate<float4>(1 << 24), *to = allocate<float4>(1 << 24), *pinned;
  const Step launch = [&] { twice<<<1 << 16, 256>>>(from, to); };
  between_events(launch);
  show("twenty_by_the_hosts_clock", on_the_host([&] {
         for (int run = 0; run < 20; ++run) launch();
         cudaDeviceSynchronize();
       }));
  double sum = 0;
  for (int run = 0; run < 200; ++run) {
    cudaMemset(to + (1 << 20), 0, 1 << 26);
    sum += between_events([&] { twice<<<1 << 11, 256>>>(from, to); });
  }
  show("after_a_flush_of_l2", sum / 200);

  cudaHostAlloc(&pinned, 1 << 26, cudaHostAllocMapped);
  show_warm("kernel_on_host_memory", [&] { twice<<<1 << 14, 256>>>(pinned, to); });
  const cudaStream_t first = new_stream();
  for (const auto& [name, second] : {std::pair{"copy_after_kernel", first}, {"copy_beside_kernel", new_stream()}}) {
    show_warm(name, [&, second = second] {
      spin<<<132, 128, 0, first>>>(values, 600'000);
      cudaMemcpyAsync(from, pinned, 1 << 26, cudaMemcpyDefault, second);
    });
  }
  int* state;
  cudaMallocManaged(&state, 2 * sizeof(int));
  // This varies with the host, from 300 to 737 us. times.txt has the median of five runs on an H200.
  const Step rewrite = [&] { state[0] = 100'000; };
  show_warm(
      "managed", [&] { spin_as_told<<<132, 128>>>(state, values); }, rewrite);
}

void time_graphs(float* values) {
  const cudaStream_t main = new_stream();
  const auto show_graph = [&](const char* name, const Step& capture) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
    capture();
    cudaStreamEndCapture(main, &graph);
    cudaGraphInstantiate(&executable, graph);
    show_warm(name, [&] { cudaGraphLaunch(executable, 0); });
  };
  const Step ten = [&] {
    for (int run = 0; run < 10; ++run) spin<<<132, 128, 0, main>>>(values, 10'000);
  };
  show_warm("one_block", [&] { spin<<<1, 128>>>(values, 10'000); });
  show_warm("ten_in_a_stream", ten);
  show_graph("ten_in_a_graph", ten);
  for (const auto& [name, branches] : {std::pair{"two_branches", 2}, {"eight_branches", 8}}) {
    show_graph(name, [&, branches = branches] {
      cudaEvent_t fork, join;
      cudaEventCreate(&fork), cudaEventCreate(&join), cudaEventRecord(fork, main);
      for (int branch = 0; branch < branches; ++branch) {
        const cudaStream_t side = new_stream();
        cudaStreamWaitEvent(side, fork);
        spin<<<1, 128, 0, side>>>(values, 10'000);
        cudaEventRecord(join, side), cudaStreamWaitEvent(main, join);
      }
    });
  }
}

/// Each clock around the same kernel, and then each way to wait for 20 ms.
void read_clocks(float* values) {
  const Step work = [&] { spin<<<1, 32>>>(values, 1'000'000), cudaDeviceSynchronize(); };
  work();
  show("events", between_events([&] { spin<<<1, 32>>>(values, 1'000'000); }));
  show("steady_clock", on_the_host(work));
  timeval before, after;
  gettimeofday(&before, nullptr), work(), gettimeofday(&after, nullptr);
  show("gettimeofday", 1e6 * (after.tv_sec - before.tv_sec) + (after.tv_usec - before.tv_usec));
  const clock_t ticks = clock();
  work();
  show("clock", 1e6 * (clock() - ticks) / CLOCKS_PER_SEC);

  std::mutex mutex;
  std::unique_lock lock(mutex);
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  std::promise<void> never;
  show("sleep", on_the_host([] { std::this_thread::sleep_for(20ms); }));
  show("sleep_between_events", between_events([] { usleep(20'000); }));
  show("condition", on_the_host([&] { std::condition_variable().wait_for(lock, 20ms, [] { return false; }); }));
  show("future", on_the_host([&] { never.get_future().wait_for(20ms); }));
  show("semaphore", on_the_host([&] {
         const auto end = (std::chrono::system_clock::now() + 20ms).time_since_epoch();
         const timespec deadline{end / 1s, (end % 1s).count()};
         sem_timedwait(&semaphore, &deadline);
       }));
  show("spinning", on_the_host([] {
         for (const auto end = Clock::now() + 20ms; Clock::now() < end;) continue;
       }));
  show("polling", on_the_host([&] {
         spin<<<1, 32>>>(values, 1'000'000);
         while (cudaStreamQuery(0) == cudaErrorNotReady) continue;
       }));
}

/// A host function holds its stream back until the rest is queued, and then writes what the rest reads.
void gate_a_stream() {
  static std::atomic<bool> is_open = false;
  float *pinned, *values = allocate<float>(256);
  cudaMallocHost(&pinned, 256 * sizeof(float));
  const cudaStream_t stream = new_stream();
  // On a GPU the loading of a kernel would wait for the gate.
  bump<<<1, 256, 0, stream>>>(values);
  const cudaHostFn_t gate = [](void* first) {
    while (!is_open) usleep(100);
    *static_cast<float*>(first) = 41;
  };
  cudaLaunchHostFunc(stream, gate, pinned);
  cudaMemcpyAsync(values, pinned, 256 * sizeof(float), cudaMemcpyDefault, stream);
  bump<<<1, 256, 0, stream>>>(values);
  cudaMemcpyAsync(pinned, values, 256 * sizeof(float), cudaMemcpyDefault, stream);
  cudaLaunchHostFunc(
      stream, [](void* first) { show("result", *static_cast<float*>(first)); }, pinned);
  show("is_held", cudaStreamQuery(stream) == cudaErrorNotReady);
  is_open = true;
  cudaStreamSynchronize(stream);
  show("has_ended", cudaStreamQuery(stream) == cudaSuccess);
}

/// The host takes longer to queue each launch than the GPU does to run it.
void dawdle() {
  for (int run = 0; run < 20; ++run) usleep(200), nothing<<<1, 32>>>();
  cudaDeviceSynchronize();
}

int main(int, char** arguments) {
  const std::string scene = arguments[1];
  float* values = allocate<float>(1024);
  if (scene == "times") time_kernels(values), time_memory(values), time_graphs(values);
  if (scene == "clocks") read_clocks(values);
  if (scene == "gate") gate_a_stream();
  if (scene == "dawdle") dawdle();
  if (scene == "crash") spin<<<1, 32>>>(values, 1000), cudaDeviceSynchronize(), std::abort();
  if (scene == "stubborn") {
    std::signal(SIGINT, SIG_IGN);
    spin<<<1024, 1024>>>(values, 1 << 30);
    std::puts("started"), std::fflush(stdout);
    float result = 0;
    cudaMemcpy(&result, values, sizeof result, cudaMemcpyDeviceToHost);
  }
  if (scene == "forever") spin<<<1, 32>>>(values, 1000), std::puts("started"), std::fflush(stdout), pause();
  return cudaGetLastError();
}
