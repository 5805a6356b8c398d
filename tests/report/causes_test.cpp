// The verdict names what bound a launch, and a finding promises what its cure gives.
#include "catch.hpp"
#include "smsp/simulate.hpp"
#include "study/metrics/figures.hpp"
#include "study/requests.hpp"

namespace smsp {
namespace {

using Catch::Matchers::StartsWith;

Request cause(const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
              std::vector<std::string> arguments) {
  return {.kernels = {{.file = SMSP_SOURCE_DIR "/tests/report/data/causes.sass",
                       .kernel = kernel,
                       .grid = {blocks},
                       .block = {threads},
                       .arguments = std::move(arguments)}}};
}

/// One with no gain if there is none of that kind.
Finding finding_of(const Result& result, std::string_view kind) {
  const auto found = std::ranges::find(result.findings, kind, &Finding::kind);
  return found == result.findings.end() ? Finding{.speedup = 0} : *found;
}

double gain_of_cure(const Result& result, Request cured) {
  cured.findings = false;
  return result.microseconds / simulate(cured).microseconds;
}

TEST_CASE("Atomics on one word are the limit, and lifting them gains what separate words do") {
  Request request = cause("add_to_counters", 1024, 256, {"ptr=1048576", "i32=0"});
  request.explain = true;
  const Result result = simulate(request);
  CHECK(result.gpu.value_or(GpuResult{}).bound == "atomics");
  CHECK_THAT(result.verdict, StartsWith("Limited by atomics"));
  CHECK(share_of(result, "atomics") > 0.95);

  const Result spread = simulate(cause("add_to_counters", 1024, 256, {"ptr=1048576", "i32=-1"}));
  const Finding finding = finding_of(result, "contended_atomics");
  CHECK(spread.findings.empty());
  CHECK(finding.speedup == Approx(result.microseconds / spread.microseconds).epsilon(0.3));
  CHECK_THAT(finding.instruction, StartsWith("RED"));
  const auto limit = std::ranges::find(result.limits, "atomics", &Limit::resource);
  REQUIRE(limit != result.limits.end());
  CHECK(limit->speedup == Approx(finding.speedup));
}

TEST_CASE("Retries of a compare-and-swap are contended atomics") {
  const Result result = simulate(cause("add_by_swapping", 8, 128, {"ptr=4"}));
  CHECK_THAT(result.verdict, StartsWith("Limited by the retries"));
  CHECK(finding_of(result, "contended_atomics").speedup > 20);
}

TEST_CASE("Blocks that wait for each other are not told to be more") {
  const Result result = simulate(cause("after_the_block_before", 400, 128, {"ptr", "ptr", "i32=1000"}));
  CHECK_THAT(result.verdict, StartsWith("Limited by waits between blocks"));
  CHECK(result.findings.empty());
}

TEST_CASE("Empty blocks are limited by their starts") {
  CHECK_THAT(simulate(cause("smooth_by_floats", 20'000, 32, {"ptr", "i32=0"})).verdict,
             StartsWith("Limited by the rate at which the GPU starts blocks"));
}

TEST_CASE("Blocks of rising length stay below the peak, with the operations that they run") {
  constexpr double kBlocks = 10'000;
  const Result result = simulate(cause("longer_and_longer", kBlocks, 128, {"ptr"}));
  const Arithmetic& floats = result.arithmetic.at(0);
  CHECK(floats.operations == Approx(2 * 128 * kBlocks * kBlocks / 16 / 2).epsilon(0.05));
  CHECK(floats.teraflops < floats.peak_teraflops);
}

TEST_CASE("Coalescing cannot spare the bytes that have to cross device memory") {
  const auto launch = [](const char* coalesced) { return cause("double_four", 32768, 256, {"ptr", "ptr", coalesced}); };
  const Result result = simulate(launch("i32=0"));
  const double promised = std::max(finding_of(result, "uncoalesced_access").speedup, 1.0);
  CHECK(promised == Approx(gain_of_cure(result, launch("i32=1"))).epsilon(0.15));
  CHECK(promised * share_of(result, "device_memory") < 1);
}

TEST_CASE("A literal of type double is found, and its gain is that of a float") {
  const auto launch = [](const char* kernel) { return cause(kernel, 1056, 256, {"ptr", "i32=64"}); };
  const Result result = simulate(launch("smooth_by_doubles"));
  const Finding finding = finding_of(result, "accidental_fp64");
  const double cured = gain_of_cure(result, launch("smooth_by_floats"));
  CHECK_THAT(finding.instruction, StartsWith("F2F.F64.F32"));
  // The conversions stay, as moves.
  CHECK((finding.speedup > cured / 3 && finding.speedup < cured));
}

TEST_CASE("Rows that leave L2 between two passes are read twice, and short rows are not") {
  const auto launch = [](const char* width, const char* again) {
    return cause("normalise_rows", 1056, 256, {"ptr", "ptr", width, again});
  };
  const Result result = simulate(launch("i32=1024", "i32=1"));
  CHECK(finding_of(result, "repeated_reads").speedup ==
        Approx(gain_of_cure(result, launch("i32=1024", "i32=0"))).epsilon(0.15));
  CHECK(finding_of(simulate(launch("i32=1024", "i32=0")), "repeated_reads").speedup == 0);
  CHECK(finding_of(simulate(launch("i32=64", "i32=1")), "repeated_reads").speedup == 0);
}

TEST_CASE("Findings that hide each other gain more together") {
  const Result result = simulate(cause("sum_rows", 132, 128, {"ptr", "ptr", "i32=1024"}));
  CHECK(finding_of(result, "uncoalesced_access").speedup >= 1);
  CHECK(finding_of(result, "low_occupancy").speedup >= 1);
  CHECK(result.findings_speedup.value_or(1) > 1.5 * result.findings.at(0).speedup);
}

TEST_CASE("Twelve idle SMs are named") {
  const Result result = simulate(cause("smooth_by_floats", 120, 1024, {"ptr", "i32=8192"}));
  CHECK(finding_of(result, "idle_sms").speedup == Approx(132.0 / 120).epsilon(0.03));
}

TEST_CASE("Idle SMs do not hide a bank conflict from the verdict") {
  Request request = row_sums();
  request.kernels.front().grid = {2};
  const std::string verdict = simulate(request).verdict;
  CHECK_THAT(verdict, StartsWith("Only 2 of the 132 SMs"));
  CHECK(verdict.find("bank conflicts") != std::string::npos);
}

TEST_CASE("An MMA that never runs does not lower the clock") {
  const auto microseconds_with = [](const std::string& dead_code) {
    const std::string loop =
        "MOV R0, RZ\nnext: IADD3 R0, R0, 0x1, RZ\nISETP.LT.AND P0, PT, R0, 0x1000, PT\n@P0 BRA next\nEXIT\n";
    return simulate({.kernels = {{.file = "k.sass", .text = loop + dead_code, .block = {32}}}}).microseconds;
  };
  CHECK(microseconds_with("HMMA.16816.F32 R4, R8, R12, R4\n") == Approx(microseconds_with("")).epsilon(0.002));
}

TEST_CASE("Launches in streams of their own share the whole GPU") {
  const auto together = [](std::uint32_t blocks) {
    Request request = cause("smooth_by_floats", blocks, 1024, {"ptr", "i32=2048"});
    request.kernels.push_back(request.kernels.front());
    const Result result = simulate(request);
    return result.whole_gpu_microseconds.value_or(0) / result.kernels.at(0).microseconds_alone.value_or(0);
  };
  CHECK(together(528) == Approx(2).epsilon(0.05));
  CHECK(together(60) == Approx(1).epsilon(0.05));
}

}  // namespace
}  // namespace smsp
