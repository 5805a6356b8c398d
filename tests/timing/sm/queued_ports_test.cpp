// What queued instructions and wgmmas cost the math beside them, as in the probes access_ports and warpgroup_product.
#include <string>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"
#include "timing/lowering/prepare.hpp"
#include "timing/sm/run.hpp"

namespace smsp::ports {
namespace {

Cycle cycles_of(const std::string& trace) {
  static const Arch arch = load_arch("h100");
  const Workload kernels = read_text(trace, "ports").kernels;
  const Job job = prepare(kernels.front(), arch).job;
  return run(arch, {&job, 1}).cycles;
}

std::string times(int count, const std::string& sass, const std::string& stall = "01") {
  const std::string line = "[B------:R-:W-:-:S" + stall + "] " + sass + " ;\n";
  std::string text;
  for (int i = 0; i < count; ++i) text += line;
  return text;
}

/// What `sass` adds to a stream of `math`, in the place of one of them.
Cycle cost_among(const std::string& math, const std::string& sass) {
  const std::string lead = ".subpartitions 1\n" + times(8, math);
  return cycles_of(lead + times(1, sass) + times(60, math)) - cycles_of(lead + times(61, math));
}

TEST_CASE("Each register that an access reads takes a cycle from math on its bank, but for the first of an address") {
  const std::string even = "FMUL RZ, R0, RZ";
  const std::string odd = "FMUL RZ, R1, RZ";
  CHECK(cost_among(even, "LDS R8, [R28]") == 0);
  CHECK(cost_among(even, "STS [R28], R4") == 2);
  CHECK(cost_among(odd, "STS [R28], R4") == 0);
  CHECK(cost_among("FMUL RZ, R0, R1", "STS.128 [R28], R4") == 5);
  CHECK(cost_among(even, "LDG.E R8, [R30.64]") == 1);
  CHECK(cost_among(odd, "LDG.E R8, [R30.64]") == 0);
}

TEST_CASE("An IMAD.WIDE takes 1.5 cycles from a stream of global loads, and none from one of shared loads") {
  const auto cycles_by_group = [](const std::string& load, const std::string& math) {
    const auto for_groups = [&](int groups) {
      return cycles_of(".warps 8\n.repeat " + std::to_string(groups) + "\n" + times(4, load, "04") + times(1, math) +
                       ".end\n");
    };
    return static_cast<double>(for_groups(400) - for_groups(200)) / 200 / 8;
  };
  const std::string wide = "IMAD.WIDE R4, R0, R1, RZ";
  CHECK(cycles_by_group("LDG.E R8, [R30.64]", "IMAD R4, R0, R1, RZ") == Approx(16).margin(0.2));
  CHECK(cycles_by_group("LDG.E R8, [R30.64]", wide) == Approx(17.5).margin(0.2));
  CHECK(cycles_by_group("LDS R8, [R28]", wide) == Approx(16).margin(0.2));
}

TEST_CASE("MUFU takes a turn to read and one to write") {
  CHECK(cost_among("FMUL RZ, RZ, RZ", "MUFU.EX2 R8, R4") == 0);
  CHECK(cost_among("FMUL RZ, R0, RZ", "MUFU.EX2 R8, R4") == 1);
  CHECK(cost_among("FMUL R0, RZ, RZ", "MUFU.EX2 R8, R4") == 1);
}

TEST_CASE("A running wgmma halves the results of math, and stops IMAD.WIDE and FP64") {
  const auto beside = [](int count, const std::string& math) {
    const std::string product = times(1, "HGMMA.64x256x16.F32 R64, gdesc[UR8], R64", "04");
    return cycles_of(product + times(count, math) + times(30, "NOP", "10"));
  };
  CHECK(beside(48, "FMUL R0, RZ, RZ") - beside(16, "FMUL R0, RZ, RZ") == 2 * 32);
  CHECK(beside(48, "FMUL RZ, RZ, RZ") - beside(16, "FMUL RZ, RZ, RZ") == 32);
  for (const std::string math : {"IMAD.WIDE R2, R4, R5, RZ", "DADD R2, R4, R6"}) {
    CHECK(beside(1, math) - beside(1, "NOP") == Approx(128 + 42).margin(6));
  }
}

}  // namespace
}  // namespace smsp::ports
