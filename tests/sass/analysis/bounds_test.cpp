#include "sass/analysis/bounds.hpp"

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/analysis/derive_control.hpp"
#include "sass/input/read.hpp"

namespace smsp {
namespace {

Bounds bounds_in(const std::string& trace) {
  const Arch arch = load_arch("h100");
  Kernel kernel = read_text(trace, "f").kernels.front();
  derive_control(kernel, arch);
  return bounds_of(kernel.program, std::get<Script>(kernel.run), arch);
}

double bound_on(const std::string& resource, const std::string& trace) {
  for (const Bound& bound : bounds_in(trace).bounds) {
    if (bound.resource == resource) return bound.cycles;
  }
  return 0;
}

TEST_CASE("Issue and pipe bounds grow with warps and repeats") {
  const std::string trace = ".warps 3\n.repeat 5\nMOV R0, RZ\n.end\nNOP";
  CHECK(bound_on("issue", trace) == 18);
  CHECK(bound_on("pipe.alu", trace) == 30);
  CHECK(bounds_in(trace).bounds.front().resource == "pipe.alu");
}

TEST_CASE("Work that two pipes can take is set against both") {
  const std::string trace = "FADD R0, RZ, RZ\nFADD R1, RZ, RZ\nIMAD R2, RZ, RZ, RZ";
  CHECK(bound_on("pipe.fmaheavy", trace) == 2);
  CHECK(bound_on("pipe.fmalite", trace) == 3);
}

TEST_CASE("The busier bank bounds the register ports, less the reads that reuse saves") {
  CHECK(bound_on("register_ports", "FFMA R1, R2, R4, R6") == 3);
  CHECK(bound_on("register_ports", "FFMA R1, R2, R2, R3") == 1);
  CHECK(bound_on("register_ports", "FFMA R1, R2.reuse, R4, R6\nFFMA R3, R2, R4, R6") == 5);
}

TEST_CASE("The critical cycle is the slowest chain that comes back to itself") {
  const Bounds bounds = bounds_in("FADD R9, R9, R8\nDADD R0, R2, R4\nFMUL R7, R0, R0\nDMUL R2, R0, R4");
  REQUIRE(bounds.critical_cycle.size() == 2);
  CHECK((bounds.critical_cycle[0].instruction == 1 && bounds.critical_cycle[1].instruction == 3));
  CHECK(bounds.critical_cycle[0].latency + bounds.critical_cycle[1].latency == 16);
  CHECK(bounds_in("FADD R0, R1, R2").critical_cycle.empty());
}

TEST_CASE("A chain that takes two turns to come round is shared between them") {
  const std::string trace = "FADD R3, R1, R9\nFADD R1, R0, R9\nFADD R0, R3, R9";
  CHECK(bounds_in(trace).cycle_iterations == 2);
  CHECK(bound_on("dependencies", trace) == 6);
}

TEST_CASE("A latency counts only as far as the control codes enforce it") {
  CHECK(bound_on("dependencies", "[B------:R-:W-:-:S02] FADD R0, R0, R1") == 2);
  CHECK(bound_on("dependencies", "[B------:R-:W-:-:S09] FADD R0, R0, R1") == 4);
  CHECK(bound_on("stall_counts", "[B------:R-:W-:-:S09] FADD R0, R0, R1") == 9);
  CHECK(bound_on("dependencies", "[B------:R-:W0:-:S02] LDS R0, [R0]") == 2);
  CHECK(bound_on("dependencies", "[B0-----:R-:W0:-:S02] LDS R0, [R0]") > 20);
}

}  // namespace
}  // namespace smsp
