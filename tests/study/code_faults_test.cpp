// Code that a GPU would refuse or get wrong, and loops that wait, under default settings.
#include "catch.hpp"
#include "smsp/simulate.hpp"
#include "study/requests.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

std::string refusal_of_code(const std::string& sass) {
  try {
    simulate(request_for_text(sass));
  } catch (const InputError& error) {
    return std::to_string(error.where().line) + ": " + error.message();
  }
  return "runs";
}

TEST_CASE("Registers that stand for several must be aligned") {
  CHECK(refusal_of_code("NOP\nLDS.128 R10, [R2]") ==
        "2: LDS.128 takes 4 registers from R10 on, so that must be a multiple of 4");
  for (const char* wrong : {"LDS.64 R9, [R2]", "DFMA R0, R2, R5, R0", "LDG.E R0, [R3.64]", "IMAD.WIDE R1, R2, R3, R4",
                            "HMMA.16816.F32 R4, R8, R13, R4", "STS.128 [R1], R6", "ULDC.64 UR5, c[0x0][0x208]"}) {
    CHECK_THAT(refusal_of_code(wrong), Catch::Matchers::EndsWith("must be a multiple of 2") ||
                                           Catch::Matchers::EndsWith("must be a multiple of 4"));
  }
  CHECK(refusal_of_code("LDS.128 R8, [R3]\nDFMA R0, R2, RZ, R0") == "runs");
}

TEST_CASE("A fixed address must be aligned, and a barrier must exist") {
  CHECK(refusal_of_code("LDS.64 R2, [0x4]") == "1: LDS.64 needs an address that is a multiple of 8; 0x4 is not");
  CHECK(refusal_of_code("LDS.64 R2, [R1+0x4]") == "runs");
  CHECK(refusal_of_code("BAR.SYNC 0x10") == "1: a block has the barriers 0 to 15, and no barrier 16");
  CHECK(refusal_of_code("BAR.SYNC 0xf") == "runs");
}

TEST_CASE("A trace with such an instruction still runs, and says so") {
  const Result result = simulate(request_for_text(".trace 1\nDMUL R1, R1, R3"));
  CHECK(result.assumptions.front().starts_with("A GPU would refuse `DMUL R1, R1, R3` in line 2"));
}

TEST_CASE("The verdict names the instructions that read a result too soon") {
  Request request = request_for_text(
      "[B------:R-:W-:-:S01] FFMA R2, R2, R3, R4 ;\n[B------:R-:W0:-:S01] LDS R6, [R2] ;\n"
      "[B------:R-:W-:-:S02] FADD R8, R6, R8 ;");
  CHECK_THAT(simulate(request).verdict, Catch::Matchers::EndsWith("`LDS R6, [R2]` in line 2 reads R2 too soon; "
                                                                  "`FADD R8, R6, R8` in line 3 reads R6 too soon."));
  request.derive_control = true;
  CHECK(simulate(request).verdict.find("too soon") == std::string::npos);
}

TEST_CASE("A trace's repeat counts with all of its iterations") {
  const Result result = simulate(request_for_file("traces/fp64_fma_ilp3.trace"));
  CHECK(result.verdict.find("too soon") == std::string::npos);
}

TEST_CASE("Another latency, which is only a what-if, does not make right code wrong") {
  Request request = request_for_text(".trace 1\n.iterations 9\n[B------:R-:W-:-:S04] FFMA R2, R2, R3, R4");
  request.settings = {"classes.fp32.latency=7"};
  CHECK(simulate(request).verdict.find("too soon") == std::string::npos);
}

TEST_CASE("A wait in a repeated loop succeeds, and never sleeps") {
  const std::string test = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R7+URZ], R8\n";
  const std::string retry = "retry: " + test + "@!P0 NANOSLEEP 0x989680\n@!P0 " + test + "@!P0 BRA retry\n";
  const std::string wait =
      GENERATE_COPY(test + "@P0 BRA on\n" + retry, retry, test + "@!P0 NANOSLEEP.SYNCS 0x989680\n");
  const Result result = simulate(request_for_text("top: NOP\n" + wait + "on: FFMA R0, R0, R1, R2\n@P1 BRA top\nEXIT"));
  const double cycles = result.kernels.front().cycles_per_iteration.value();
  CHECK(cycles > 46);
  CHECK(cycles < 110);  // a test that no lane runs still takes its time
}

}  // namespace
}  // namespace smsp
