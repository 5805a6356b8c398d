// What no card can settle: the error of MUFU, stochastic rounding, and which forms are refused.
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include "exec/semantics.hpp"

namespace smsp {
namespace {

constexpr std::uint32_t kSampleBlocks = 512;
constexpr std::uint32_t kSamples = kSampleBlocks * kWarpLanes;

/// Each thread has `input(thread)` in R0 and its own number in R1, and leaves its result in R0.
std::vector<std::uint32_t> results_of(const std::string& code,
                                      const std::function<std::uint32_t(std::uint32_t)>& input) {
  const Program program = program_of(fmt::format(
      "S2R R0, SR_TID.X\nS2R R1, SR_CTAID.X\nLEA R1, R1, R0, 0x5\nLDC.64 R2, c[0x0][0x210]\nIMAD.WIDE R2, R1, 0x4, R2\n"
      "LDG.E R0, [R2.64]\n{}\nSTG.E [R2.64], R0\nEXIT",
      code));
  ResultRows rows(kSamples);
  for (std::uint32_t thread = 0; thread < kSamples; ++thread) rows.row(0)[thread] = input(thread);
  rows.compute(program, h100(), {.grid = Dim3{kSampleBlocks}, .block = {kWarpLanes}});
  return {rows.row(0).begin(), rows.row(0).end()};
}

std::string error_of(const std::string& code) {
  try {
    return fmt::format("computed {}", results_of(code, [](std::uint32_t) { return 0; }).front());
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST_CASE("MUFU stays within two units in the last place, which is inside its documented error") {
  using Function = double (*)(double);
  constexpr double kTurn = 2 * std::numbers::pi;
  // A sine's error is absolute, and that of the others relative.
  const auto [name, function, least, most, scale] = GENERATE(table<std::string, Function, float, float, double>({
      {"RCP", [](double x) { return 1 / x; }, -1000, 1000, 0},
      {"RSQ", [](double x) { return 1 / std::sqrt(x); }, 0.5, 4, 0},
      {"SQRT", [](double x) { return std::sqrt(x); }, 0.5, 4, 0},
      {"EX2", [](double x) { return std::exp2(x); }, -126, 127.99F, 0},
      {"LG2", [](double x) { return std::log2(x); }, 0.01F, 9, 0},
      {"TANH", [](double x) { return std::tanh(x); }, -12, 12, 0},
      {"SIN", [](double x) { return std::sin(kTurn * x); }, -3, 3, 1},
      {"COS", [](double x) { return std::cos(kTurn * x); }, -3, 3, 1},
  }));
  const auto input = [from = least, to = most](std::uint32_t n) {
    return from + (to - from) * (static_cast<float>(n) + 0.3F) / kSamples;
  };
  const std::vector<std::uint32_t> results = results_of(
      fmt::format("MUFU.{} R0, R0", name), [&](std::uint32_t n) { return std::bit_cast<std::uint32_t>(input(n)); });
  double worst = 0;
  for (std::uint32_t n = 0; n < kSamples; ++n) {
    const double exact = function(input(n));
    const double error = std::abs(std::bit_cast<float>(results[n]) - exact) / std::max(std::abs(exact), scale);
    if (!(error <= worst)) worst = error;
  }
  INFO(name);
  CHECK(worst <= 0x1p-22);
}

TEST_CASE("Stochastic rounding goes up as often as the digits that are cut off say") {
  // A quarter of the way from 1 to the next half, with each pattern of 13 random bits twice.
  const auto results = results_of("F2FP.F16.F32.PACK_AB.RS R0, RZ, -R0, R1", [](std::uint32_t) { return 0x3f800800; });
  CHECK(std::ranges::count(results, 0xbc01) == kSamples / 4);
  CHECK(std::ranges::count(results, 0xbc00) == kSamples / 4 * 3);
}

TEST_CASE("R2P sets all its predicates, though one of them is its guard") {
  const auto results = results_of("ISETP.EQ.AND P0, PT, RZ, RZ, PT\n@P0 R2P PR, R0, 0x3\nP2R R0, PR, RZ, 0x3",
                                  [](std::uint32_t) { return 2; });
  CHECK(results.front() == 2);
}

TEST_CASE("A modifier or an operand that has no semantics is an error that names the instruction") {
  const std::string instruction =
      GENERATE("FMUL.FMZ R0, R0, R1", "F2F.F32.F32.SAT R0, R0", "HFMA2.MRG_H0 R0, R0, R1, R2", "HADD2 R0, R0.H1, R1",
               "I2I.S8.S32 R0, R0", "VIADD.16x2.ISAT R0, R0, R1", "IADD3.RS R0, R0, R1, R2", "FADD R0, R0.H0_H0, R1",
               "FADD R0, R0, R1, R2", "ISETP.LTU.AND P0, PT, R0, R1, PT", "MUFU.RCP.F16 R0, R0",
               "SHFL.IDX.F16 PT, R0, R0, R1, 0x1f", "F2FP.SATFINITE.E4M3.F32.PACK_AB_MERGE_C.RS R0, R0, R1, R2");
  INFO(instruction);
  CHECK(error_of(instruction).find("cannot compute the value of " + instruction) != std::string::npos);
}

TEST_CASE("The bits of a NaN that FSEL selects come from the encoding") {
  const auto zero = [](std::uint32_t) { return 0; };
  CHECK(results_of("FSEL R0, R0, -QNAN , !PT ; /* 0xfff0000000007808 */", zero).front() == 0xfff00000);
  CHECK(error_of("FSEL R0, R0, -QNAN , !PT").find("nvdisasm -hex") != std::string::npos);
}

}  // namespace
}  // namespace smsp
