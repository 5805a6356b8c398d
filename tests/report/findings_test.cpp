// Shares of the peak, findings and their gains. Where a fixed kernel exists, the gain must be that of simulating it.
#include "catch.hpp"
#include "report/html.hpp"
#include "report/simulation.hpp"
#include "report/text.hpp"
#include "smsp/simulate.hpp"
#include "study/metrics/figures.hpp"
#include "study/requests.hpp"

namespace smsp {
namespace {

Request wasteful(const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                 std::vector<std::string> arguments) {
  return {.kernels = {{.file = SMSP_SOURCE_DIR "/tests/report/data/waste.sass",
                       .kernel = kernel,
                       .grid = {blocks},
                       .block = {threads},
                       .arguments = std::move(arguments)}}};
}

Request copy_with_stride(int stride) {
  return wasteful("copy", 32768, 256, {"ptr", "ptr", "i32=" + std::to_string(stride)});
}

Request multiply_adds(std::uint32_t blocks, std::uint32_t threads, int idle_mask = 0) {
  return wasteful("arithmetic", blocks, threads, {"ptr", "f32=0.5", "i32=1024", "i32=" + std::to_string(idle_mask)});
}

/// A step of the Hopper ladder, on one wave of tiles.
Request hopper_gemm() {
  return {.kernels = {
              {.file = SMSP_SOURCE_DIR "/validation/h100/sass/hgemm_3_specialised.sass",
               .grid = {12, 11},
               .block = {384},
               .shared_bytes = 132160,
               .arguments = {"tensormap=bf16:1024x4096:64x128:swizzle128", "tensormap=bf16:1024x4096:64x128:swizzle128",
                             "ptr", "i32=1408", "i32=1536", "i32=1024"}}}};
}

Finding first_finding(const Result& result) { return result.findings.empty() ? Finding{} : result.findings.front(); }

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("A coalesced copy is at the peak of device memory, and has no finding") {
  const Result result = simulate(copy_with_stride(1));
  CHECK(result.throughput.at(0).resource == "device_memory");
  CHECK(result.throughput.at(0).share == Approx(result.memory.back().gigabytes_per_second / 3346).epsilon(0.01));
  CHECK(result.accesses.at(0).bytes == Approx(32768 * 256 * 4).epsilon(0.01));
  CHECK(result.findings.empty());
}

TEST_CASE("A strided load is uncoalesced, and its gain is that of a stride of one") {
  const Result strided = simulate(copy_with_stride(8));
  const Finding finding = first_finding(strided);
  CHECK(finding.kind == "uncoalesced_access");
  CHECK(finding.instruction.starts_with("LDG"));
  CHECK(finding.speedup == Approx(strided.microseconds / simulate(copy_with_stride(1)).microseconds).epsilon(0.25));
  CHECK(strided.accesses.at(0).sectors == 32);
  CHECK(strided.accesses.at(0).ideal_sectors == 4);
}

TEST_CASE("A bank conflict has its source line, and its gain is that of padding") {
  const Result result = simulate(row_sums());
  const Finding finding = first_finding(result);
  CHECK(finding.kind == "bank_conflicts");
  CHECK(finding.source == "row_sums.cu:18");
  CHECK(finding.speedup ==
        Approx(result.microseconds / simulate(row_sums("examples/row_sums_padded.sass")).microseconds).epsilon(0.1));
  CHECK(holds(result.verdict, "bank conflicts"));
}

TEST_CASE("Code from a library's header is charged to the line that calls it") {
  Request request{.kernels = {{.file = "k.sass", .text = R"(
    //## File "/cuda/include/intrinsics.hpp", line 134 inlined at "/work/k.cu", line 2
    //## File "/work/k.cu", line 2 inlined at "/work/k.cu", line 4
    //## File "/work/k.cu", line 4
    /*0000*/ FADD R0, R0, R1 ;
)"}}};
  request.listing = true;
  CHECK(simulate(request).kernels.at(0).listing.at(0).source == "k.cu:2");
}

TEST_CASE("Multiply-adds count two operations for each lane, and a full GPU of them has no finding") {
  const Result result = simulate(multiply_adds(264, 1024));
  CHECK(result.arithmetic.at(0).kind == "fp32");
  CHECK(result.arithmetic.at(0).operations == Approx(2.0 * 264 * 1024 * 1024 * 8).epsilon(0.01));
  CHECK(result.arithmetic.at(0).peak_teraflops ==
        Approx(132 * 128 * 2 * result.gpu.value_or(GpuResult{}).clock_mhz / 1e6));
  CHECK(result.findings.empty());
  CHECK(holds(result.verdict, "Limited by"));
}

TEST_CASE("Half of the SMs reach half of the peak, and the finding says so") {
  const Result half = simulate(multiply_adds(66, 1024));
  const Result all = simulate(multiply_adds(132, 512));
  CHECK(share_of(half, "issue") < 0.5);
  CHECK(first_finding(half).kind == "idle_sms");
  CHECK(first_finding(half).speedup == Approx(half.microseconds / all.microseconds).epsilon(0.1));
  CHECK(holds(half.verdict, "Only 66 of the 132 SMs"));
}

TEST_CASE("One block more than the SMs is a tail") {
  const Finding finding = first_finding(simulate(multiply_adds(133, 1024)));
  CHECK(finding.kind == "tail");
  CHECK(finding.speedup == Approx(2).epsilon(0.1));
}

TEST_CASE("Low occupancy names its cause") {
  Request request = copy_with_stride(1);
  request.kernels.front().shared_bytes = 100'000;
  const Result result = simulate(request);
  CHECK(first_finding(result).kind == "low_occupancy");
  CHECK(holds(first_finding(result).text, "16 of 64 warps, limited by shared memory"));
  CHECK(holds(to_text(report_of(result, false)), "100,000 bytes"));
  CHECK(result.waits.at(0).cause == "global_memory");
}

TEST_CASE("A loop that half of the lanes sit out is divergence, and its gain is that of half the threads") {
  const Finding finding = first_finding(simulate(multiply_adds(264, 1024, 1)));
  CHECK(finding.kind == "divergence");
  CHECK(holds(finding.instruction, "BRA"));
  CHECK(finding.speedup ==
        Approx(simulate(multiply_adds(264, 1024)).microseconds / simulate(multiply_adds(264, 512)).microseconds)
            .epsilon(0.1));
}

TEST_CASE("An array in local memory counts as a spill") {
  CHECK(first_finding(simulate(wasteful("local_array", 264, 1024, {"ptr", "i32=128"}))).kind == "register_spills");
}

TEST_CASE("A wgmma that is waited for at once is serialised") {
  const auto launch = [](const std::string& wait) {
    std::string code;
    for (int product = 0; product < 200; ++product) {
      code += "WARPGROUP.ARRIVE ;\nHGMMA.64x64x16.F32 R24, gdesc[UR4], R24, gsb0 ;\n" + wait;
    }
    const Result result = simulate({.kernels = {{.file = "k.sass", .text = code + "EXIT ;\n", .block = {128}}}});
    return std::ranges::count(result.findings, "serialized_wgmma", &Finding::kind);
  };
  CHECK(launch("WARPGROUP.DEPBAR.LE gsb0, 0x0 ;\n") == 1);
  CHECK(launch("WARPGROUP.DEPBAR.LE gsb0, 0x1 ;\n") == 0);
}

TEST_CASE("wgmma and TMA show in the operations, the waits, the bounds, the timeline and the overview") {
  Request request = hopper_gemm();
  request.explain = request.overview = true;
  request.timeline = Window{3000, 1000};
  const Result result = simulate(request);
  CHECK(result.arithmetic.at(0).operations == Approx(2.0 * 1408 * 1536 * 1024));
  for (const char* cause : {"mbarrier", "wgmma"})
    CHECK(std::ranges::count(result.waits, cause, &WaitShare::cause) == 1);
  const auto& bounds = result.kernels.at(0).bounds;
  CHECK(bounds.at(0).resource == "pipe.tensor");
  CHECK(bounds.at(0).cycles == 2 * 4 * 64);
  CHECK(std::ranges::count(bounds, "tma", &LowerBound::resource) == 1);
  for (const Limit& limit : result.limits) CHECK((limit.speedup == 1 || limit.speedup > 1 + result.noise.value_or(0)));
  const std::string page = to_html(result, result.timeline.value_or(Timeline{}));
  for (const char* part : {R"("producer")", R"("consumer, warps 8-11")", R"("TMA copies")", R"("tma")", R"("tensor")",
                           "'chart roofline'", "'chart memory'", R"("SM 131")"}) {
    CHECK(holds(page, part));
  }
}

TEST_CASE("Two resources that bind together are tried as a pair") {
  Request request = request_for_text(
      ".iterations 200\nMUFU.EX2 R0, R20\n"
      "IADD3 R1, R1, R2, RZ\nIADD3 R3, R3, R2, RZ\nIADD3 R5, R5, R2, RZ\nIADD3 R7, R7, R2, RZ\n");
  request.kernels.front().warps = 8;
  request.explain = true;
  const Result result = simulate(request);
  CHECK(result.pairs.at(0).resources == std::vector<std::string>{"pipe.alu", "pipe.xu"});
  CHECK(result.pairs.at(0).speedup > 1.03 * result.limits.at(0).speedup);
  CHECK(holds(to_text(report_of(result, false)), "two resources were unlimited together"));
}

}  // namespace
}  // namespace smsp
