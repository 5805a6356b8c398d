// The rules of the estimates for libraries' calls. validation/libraries scores them against measurements.
#include <string>
#include <vector>

#include "arch/load.hpp"
#include "arch/shipped.hpp"
#include "catch.hpp"
#include "support/error.hpp"
#include "timing/estimates/estimate.hpp"
#include "timing/estimates/peaks.hpp"
#include "timing/estimates/shapes_json.hpp"

namespace smsp::estimates {
namespace {

Gemm cube(Math math, std::int64_t side) { return {.math = math, .m = side, .n = side, .k = side}; }

double estimated(const Shape& shape, const std::string& card, const std::vector<Setting>& settings = {}) {
  return back_to_back(shape, load_arch(card, settings)).microseconds;
}

const std::vector<Shape> kOneOfEachKind = {
    cube(Math::tf32, 512), Sweep{"axpy", 1 << 20, 8},
    Convolution{Pass::filter, Math::half, true, 32, 64, 128, 1, 3136, 784, 9, 4, true},
    BatchNorm{Pass::backward, 2, false, 32, 64, 3136}, Attention{Pass::forward, 96, 1024, 1024, 64, true}};

}  // namespace

TEST_CASE("A card's peaks for a library are those of its data sheet") {
  const auto [card, math, multiply_adds] = GENERATE(table<std::string, Math, double>({{"h100", Math::half, 2048},
                                                                                      {"h100", Math::fp8, 4096},
                                                                                      {"h100", Math::tf32, 1024},
                                                                                      {"h100", Math::fp32, 128},
                                                                                      {"h100", Math::fp64, 128},
                                                                                      {"a100", Math::half, 1024},
                                                                                      {"a100", Math::tf32, 512},
                                                                                      {"v100", Math::half, 512},
                                                                                      {"v100", Math::tf32, 64}}));
  INFO(card << ' ' << name_of(math));
  CHECK(peak_multiply_adds(math, load_arch(card)) == multiply_adds);
}

TEST_CASE("Every card has an estimate for every kind of call, and a large one stays near and below its peaks") {
  for (const ShippedFile& file : shipped_files()) {
    INFO(file.name);
    const Arch arch = load_arch(std::string(file.name));
    for (const Shape& shape : kOneOfEachKind) CHECK(duration_microseconds(shape, arch) > 1);
    for (const Math math : {Math::half, Math::tf32, Math::fp32, Math::fp64}) {
      const double at_peak = 8192.0 * 8192 * 8192 / peak_multiply_adds(math, arch) / arch.sms / arch.clock_mhz;
      CHECK(back_to_back(cube(math, 8192), arch).microseconds / at_peak == Approx(1.5).margin(0.5));
    }
    const double at_peak = 3.0 * (1 << 30) / arch.memory.outer.device_bytes / arch.clock_mhz;
    CHECK(back_to_back(Sweep{"axpy", 1 << 28, 4}, arch).microseconds / at_peak == Approx(1.5).margin(0.5));
  }
}

TEST_CASE("An estimate follows the architecture's settings") {
  const Gemm gemm = cube(Math::half, 8192);
  const double plain = estimated(gemm, "h100");
  CHECK(estimated(gemm, "h100", {{"libraries.gemm.half.start_nanoseconds", "1000000"}}) ==
        Approx(plain + 1000).margin(10));
  CHECK(estimated(gemm, "h100", {{"sms", "66"}, {"chip.gpcs", "[16, 16, 16, 18]"}}) == Approx(2 * plain).epsilon(0.1));
}

TEST_CASE("A shape comes back from a capture as it went in") {
  for (const Shape& shape : kOneOfEachKind) {
    const Shape read = shape_in(json_of(shape));
    CHECK(describe(read) == describe(shape));
    CHECK(estimated(read, "h100") == estimated(shape, "h100"));
  }
}

TEST_CASE("A shape that no library has is refused") {
  CHECK_THROWS_AS(estimated(Sweep{"fft", 1024, 4}, "h100"), InputError);
  CHECK_THROWS_AS(estimated(Gemm{.m = -1000000, .n = 64, .k = -1000000}, "h100"), InputError);
  CHECK_THROWS_AS(estimated(Convolution{.groups = 0}, "h100"), InputError);
}

}  // namespace smsp::estimates
