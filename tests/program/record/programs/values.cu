// Programs that depend on what their kernels compute. The first argument names one. They run on a GPU too.
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

template <class T>
T* on_device(const std::vector<T>& values) {
  T* copy;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

int read(const int* on_device) {
  int value = -1;
  cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

template <class Work>
float microseconds_of(Work work) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  work();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);
  return milliseconds * 1000;
}

__global__ void add(int* to, const int* from, int number) { to[threadIdx.x] = from[threadIdx.x] + number; }

void benchmark() {
  int* in = on_device(std::vector(32, 1));
  int* out = on_device(std::vector(32, 0));
  add<<<1, 32>>>(out, in, 2);
  std::printf("%d\n", read(out + 31));
  microseconds_of([&] {
    for (int repeat = 0; repeat < 10; ++repeat) add<<<1, 32>>>(out, in, 2);
    for (int repeat = 0; repeat < 5; ++repeat) add<<<1, 32>>>(in, in, 2);
  });
}

__global__ void count_down(int* left, int* done) {
  if (left[threadIdx.x] > 0 && --left[threadIdx.x] > 0) *done = 0;
}

void converge() {
  int* left = on_device(std::vector(64, 40));
  int* done = on_device(std::vector{0});
  int rounds = 0;
  do {
    cudaMemset(done, 1, sizeof(int));
    count_down<<<1, 64>>>(left, done);
    ++rounds;
  } while (read(done) == 0);
  std::printf("%d\n", rounds);
}

__global__ void set_through(int** table, int value) { *table[0] = value; }

__global__ void spin(const int* trips, float* out) {
  float x = threadIdx.x;
  for (int trip = 0; trip < *trips; ++trip) x = x * x + 1;
  out[threadIdx.x] = x;
}

void bound() {
  int* trips = on_device(std::vector{1});
  int** table = on_device(std::vector(100000, trips));
  float* out = on_device(std::vector(32, 0.0F));
  spin<<<1, 32>>>(trips, out);  // the first launch also loads the kernel
  for (const int value : {5000, 10000}) {
    set_through<<<1, 1>>>(table, value);
    std::printf("%f\n", microseconds_of([&] { spin<<<1, 32>>>(trips, out); }));
  }
}

__managed__ int total = 5;

__global__ void add_to_total(const int* numbers) { atomicAdd(&total, numbers[threadIdx.x]); }

void visible() {
  int *managed, *pinned;
  std::vector<int> own(32, 100);
  cudaMallocManaged(&managed, 128);
  cudaMallocHost(&pinned, 128);
  cudaHostRegister(own.data(), 128, cudaHostRegisterMapped);
  for (int round = 1; round <= 2; ++round) {
    managed[0] = round;
    add<<<1, 1>>>(pinned, managed, 10);
    add<<<1, 1>>>(own.data(), pinned, 10);
    add_to_total<<<1, 2>>>(own.data());
    cudaDeviceSynchronize();
    std::printf("%d %d %d\n", pinned[0], own[0], total);
  }
  add<<<1, 1>>>(pinned, managed, 20);
  cudaLaunchHostFunc(
      nullptr, [](void* seen) { std::printf("%d\n", *static_cast<int*>(seen)); }, pinned);
  cudaDeviceSynchronize();
}

void polling() {
  int* pinned;
  cudaMallocHost(&pinned, 4);
  *pinned = 0;
  add<<<1, 1>>>(pinned, on_device(std::vector{1}), 2);
  while (*static_cast<volatile int*>(pinned) == 0) usleep(1000);
  std::printf("%d\n", *pinned);
}

__device__ int primes[4] = {2, 3, 5, 7};
__device__ int* third_prime = &primes[2];
__constant__ int* last_prime = &primes[3];
__constant__ int factor = 10;

__device__ __noinline__ int doubled(int number) { return 2 * number; }
__device__ __noinline__ int negated(int number) { return -number; }
__device__ int (*functions[2])(int) = {doubled, negated};

__global__ void use_variables() { *third_prime = *third_prime * factor + *last_prime; }
__global__ void call(int which) { primes[0] = functions[which](primes[0]); }

void variables() {
  use_variables<<<1, 1>>>();
  const int hundred = 100;
  cudaMemcpyToSymbol(factor, &hundred, sizeof hundred);
  use_variables<<<1, 1>>>();
  for (const int which : {0, 1}) call<<<1, 1>>>(which);
  int seen[4];
  cudaMemcpyFromSymbol(seen, primes, sizeof seen);
  std::printf("%d %d\n", seen[0], seen[2]);
}

__global__ void take(int** holder, int count) {
  *holder = static_cast<int*>(malloc(count * sizeof(int)));
  if (*holder != nullptr) (*holder)[count - 1] = count;
}

__global__ void give_back(int** holder, int count, int* out) {
  *out = *holder == nullptr ? 0 : (*holder)[count - 1];
  free(*holder);
}

void heap() {
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
  int** holder = on_device(std::vector<int*>{nullptr});
  int* out = on_device(std::vector{0});
  for (const int count : {5'000'000, 100'000'000}) {
    take<<<1, 1>>>(holder, count);
    give_back<<<1, 1>>>(holder, count, out);
    std::printf("%d\n", read(out));
  }
}

__global__ void show(const char* label, const int* number) {
  printf("%s %d\n", label, *number);
  assert(*number < 3);
}

void printing() {
  int* number = on_device(std::vector{0});
  const char* label = on_device(std::vector{'n', '\0'});
  for (int round = 0; round < 3; ++round) {
    add<<<1, 1>>>(number, number, 1);
    show<<<1, 1>>>(label, number);
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  }
}

__global__ void watch(int* out) {
  const long long start = clock64();
  __nanosleep(1000);
  *out = clock64() > start;
}

void stopwatch() {
  int* out = on_device(std::vector{0});
  watch<<<1, 1>>>(out);
  std::printf("%d\n", read(out));
}

void overrun() {
  int* small = on_device(std::vector(16, 0));
  add<<<1, 32>>>(small, on_device(std::vector(32, 0)), 1);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  read(small);
  std::printf("%s\n", cudaGetErrorString(cudaGetLastError()));
  std::printf("%s\n", cudaGetErrorName(cudaMalloc(&small, 4)));
}

__global__ void trap_if(const int* flag, int* out) {
  if (*flag != 0) __trap();
  *out = 1;
}

void timed_trap() {
  int* flag = on_device(std::vector{1});
  int* out = on_device(std::vector{0});
  microseconds_of([&] { trap_if<<<1, 1>>>(flag, out); });
  std::printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}

void crowd() {
  const pid_t child = fork();
  std::vector<std::thread> threads;
  std::vector<int> sums(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([&, index] {
      int* sum = on_device(std::vector{child == 0 ? 1000 : 0});
      for (int repeat = 0; repeat < 25; ++repeat) add<<<1, 1, 0, cudaStreamPerThread>>>(sum, sum, index);
      sums[index] = read(sum);
    });
  }
  for (std::thread& thread : threads) thread.join();
  if (child != 0) wait(nullptr);
  std::printf("%d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
}

int main(int, char** argv) {
  const std::map<std::string, void (*)()> programs = {
      {"benchmark", benchmark}, {"converge", converge},     {"bound", bound}, {"visible", visible},
      {"polling", polling},     {"variables", variables},   {"heap", heap},   {"printing", printing},
      {"overrun", overrun},     {"timed_trap", timed_trap}, {"crowd", crowd}, {"stopwatch", stopwatch}};
  programs.at(argv[1])();
}
