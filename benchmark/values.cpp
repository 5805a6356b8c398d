// Times how long smsp takes to compute three kernels, beside the same work in plain C++ and in OpenBLAS. It needs nvcc.
//
//   cmake --build build --target values_benchmark && build/values_benchmark [NAME]
#include <cblas.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "arch/load.hpp"
#include "exec/compute/compute.hpp"
#include "exec/values/formats.hpp"
#include "sass/input/read.hpp"
#include "support/parallel.hpp"

namespace smsp {
namespace {

constexpr int kRounds = 7;

class Case {
 public:
  Case(const std::string& file, const std::string& name)
      : arch_(load_arch("h100")),
        kernel_(read_file(SMSP_SOURCE_DIR "/" + file, {.kernel = name, .target = "sm_90"}).kernels.front().program,
                arch_) {}

  template <typename Element>
  std::uint64_t allocate(std::vector<Element>& host) {
    const std::uint64_t address = 0x7f00'0000'0000 + (device_.allocations.size() << 32);
    device_.allocations.push_back({address, host.size() * sizeof(Element), reinterpret_cast<std::byte*>(host.data())});
    return address;
  }

  template <typename Value>
  void pass(const Value& value) {
    const auto bytes = std::make_shared<const std::string>(reinterpret_cast<const char*>(&value), sizeof value);
    launch.arguments.push_back({.kind = Argument::Kind::opaque,
                                .bytes = sizeof value,
                                .alignment = std::min<int>(sizeof value, 64),
                                .content = bytes});
  }

  /// The three take turns, so that a drift of the machine's speed touches all alike. Each counts with its least time.
  void report(std::string_view name, const std::function<void()>& baseline) const {
    std::array<double, 3> seconds = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    std::uint64_t instructions = 0;
    for (int turn = 0; turn < 3 * kRounds; ++turn) {
      const std::size_t cores = turn % 3;
      limit_jobs(std::max<std::size_t>(cores, 1));
      const auto start = std::chrono::steady_clock::now();
      if (cores == 0) baseline();
      if (cores > 0) instructions = exec::compute(kernel_, launch, arch_, device_).instructions;
      seconds[cores] =
          std::min(seconds[cores], std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.2f} | {:.2f} | {:.1f} M |\n", name, 1e3 * seconds[0],
               1e3 * seconds[1], seconds[1] / seconds[0], seconds[1] / seconds[2],
               static_cast<double>(instructions) / seconds[1] / 1e6);
  }

  Launch launch;

 private:
  Arch arch_;
  CompiledKernel kernel_;
  exec::Device device_;
};

void require(bool is_right, std::string_view name) {
  if (!is_right) throw std::runtime_error(fmt::format("{} gave wrong results", name));
}

[[gnu::noinline]] void mandelbrot_on_host(int* counts, int side, int most) {
  for (int pixel = 0; pixel < side * side; ++pixel) {
    const int row = pixel / side;
    const float real = -2.0F + 3.0F / side * (pixel % side);
    const float imaginary = -1.5F + 3.0F / side * row;
    float x = 0;
    float y = 0;
    int count = 0;
    for (; count < most && x * x + y * y <= 4.0F; ++count) {
      const float next = x * x - y * y + real;
      y = 2.0F * x * y + imaginary;
      x = next;
    }
    counts[pixel] = count;
  }
}

void time_mandelbrot() {
  constexpr int kSide = 1024;
  constexpr int kMost = 512;
  std::vector<int> ours(kSide * kSide);
  std::vector<int> theirs(ours.size());
  Case run("benchmark/values.cu", "mandelbrot");
  run.launch = {.grid = Dim3{kSide / 16, kSide / 16}, .block = {16, 16}};
  run.pass(run.allocate(ours));
  run.pass(kSide);
  run.pass(kMost);
  run.report("Mandelbrot", [&] { mandelbrot_on_host(theirs.data(), kSide, kMost); });
  // The kernel fuses its multiplies and adds, which moves a few pixels on the edge.
  const auto total = [](const std::vector<int>& counts) { return std::accumulate(counts.begin(), counts.end(), 0.0); };
  require(std::abs(total(ours) / total(theirs) - 1) < 1e-3, "Mandelbrot");
}

[[gnu::noinline]] void saxpy_on_host(const float* __restrict x, float* __restrict y, float a, int count) {
  for (int index = 0; index < count; ++index) y[index] = a * x[index] + y[index];
}

void time_saxpy() {
  constexpr int kCount = 32 << 20;
  std::vector<float> x(kCount, 1);
  std::vector<float> y(kCount);
  Case run("benchmark/values.cu", "saxpy");
  run.launch = {.grid = Dim3{kCount / 256}, .block = {256}};
  run.pass(run.allocate(x));
  run.pass(run.allocate(y));
  run.pass(2.0F);
  run.pass(kCount);
  run.report("SAXPY", [&] { saxpy_on_host(x.data(), y.data(), 2, kCount); });
  require(std::ranges::count(y, 2 * 3 * kRounds) == kCount, "SAXPY");
}

/// The kernel multiplies BF16 matrices through tensor maps, with the second one transposed.
void time_gemm() {
  constexpr int kSide = 2048;
  constexpr int kBf16Type = 9;
  constexpr int kSwizzle128 = 3;
  std::array<std::vector<float>, 3> singles;
  std::array<std::vector<std::uint16_t>, 3> halves;
  Case run("validation/h100/sass/hgemm_7_tma_store.sass", "hgemm_7_tma_store");
  run.launch = {.grid = Dim3{132}, .block = {384}, .shared_bytes = 230'464, .cluster = Dim3{2}};
  std::mt19937 random;
  for (int matrix = 0; matrix < 3; ++matrix) {
    for (int index = 0; index < kSide * kSide; ++index) {
      halves[matrix].push_back(exec::kBf16.encode(std::uniform_real_distribution<float>(-1, 1)(random)));
      singles[matrix].push_back(exec::kBf16.decode(halves[matrix].back()));
    }
    run.pass(TensorMap{.address = run.allocate(halves[matrix]),
                       .rank = 2,
                       .type = kBf16Type,
                       .swizzle = kSwizzle128,
                       .dimensions = {kSide, kSide, 1, 1, 1},
                       .strides = {0, 2 * kSide},
                       .box = {64, matrix < 2 ? 128U : 64U, 1, 1, 1}}
                 .encode());
  }
  for (int size = 0; size < 3; ++size) run.pass(kSide);
  openblas_set_num_threads(1);
  run.report("wgmma GEMM", [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, kSide, kSide, kSide, 1, singles[0].data(), kSide,
                singles[1].data(), kSide, 0, singles[2].data(), kSide);
  });
  const auto is_near = [](std::uint16_t ours, float theirs) {
    return std::abs(exec::kBf16.decode(ours) - theirs) <= std::abs(theirs) / 128 + 1e-3;
  };
  require(std::ranges::equal(halves[2], singles[2], is_near), "The GEMM");
}

}  // namespace
}  // namespace smsp

int main(int count, char** words) try {
  const auto wants = [&](std::string_view name) { return count < 2 || name == words[1]; };
  fmt::print("OpenBLAS uses its kernels for {}.\n\n", openblas_get_corename());
  fmt::print(
      "| Kernel | Baseline | smsp | Ratio | Gain on two cores | Warp instructions a second "
      "|\n|---|--:|--:|--:|--:|--:|\n");
  if (wants("mandelbrot")) smsp::time_mandelbrot();
  if (wants("saxpy")) smsp::time_saxpy();
  if (wants("gemm")) smsp::time_gemm();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
