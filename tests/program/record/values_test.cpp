// What the programs of programs/values.cu, builds.cu, primitives.cu and textures.cu print with no GPU.
#include <fstream>
#include <sstream>

#include "program/record/captured.hpp"

namespace {

Reply run_values(const Shell& shell, const std::string& program, const std::string& options = "") {
  return Captured(shell, "--no-gpu " + options, SMSP_PROGRAM_DIR "/values " + program).reply;
}

}  // namespace

TEST_CASE("A benchmark passes its check, and pays for the one launch that it checks", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Reply reply = run_values(shell, "benchmark");
  CHECK(reply.out == "3\n");
  CHECK(has(reply.err, "5 of 16 launches were never computed"));
  CHECK_FALSE(has(run_values(shell, "benchmark", "--all-values").err, "never computed"));

  const Reply none = run_values(shell, "benchmark", "--no-values");
  CHECK(none.out == "0\n");
  CHECK(has(none.err, "Kernels compute nothing with --no-values"));
}

TEST_CASE("Programs print what they print on a GPU", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const auto [program, output] = GENERATE(table<std::string, std::string>({
      {"converge", "40\n"},
      {"visible", "11 21 126\n12 22 248\n22\n"},
      {"polling", "3\n"},
      {"variables", "-4 5707\n"},
      {"heap", "5000000\n0\n"},
      {"crowd", "1000 1025 1050 1075\n0 25 50 75\n"},
  }));
  INFO(program);
  CHECK(run_values(shell, program).out == output);
}

TEST_CASE("A program with arrays, textures and surfaces prints what it printed on a GPU", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  std::ostringstream on_gpu;
  on_gpu << std::ifstream(SMSP_SOURCE_DIR "/tests/program/record/programs/textures.txt").rdbuf();
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/textures").reply.out == on_gpu.str());
}

TEST_CASE("Variables and pointers to functions work in code that was linked from relocatable parts", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/values_linked variables").reply.out == "-4 5707\n");
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/values_linked printing").reply.out.starts_with("n 1\n"));
}

TEST_CASE("A kernel's timer rises, and smsp says that it is made up", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Reply reply = run_values(shell, "stopwatch");
  CHECK(reply.out == "1\n");
  CHECK(has(reply.err, "Those values are made up"));
  CHECK_FALSE(has(run_values(shell, "benchmark").err, "made up"));
}

TEST_CASE("Jump tables and large tiles work in code that was linked, or built for debugging", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string program = GENERATE(as<std::string>{}, "/built_linked", "/built_for_debugging");
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR + program).reply.out == "off by 0 and 0\n");
}

TEST_CASE("A launch is timed with the bound that a kernel wrote through a large table, and the capture keeps it",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu", SMSP_PROGRAM_DIR "/values bound");
  double of_5000_trips = 0;
  double of_10000_trips = 0;
  std::istringstream(run.reply.out) >> of_5000_trips >> of_10000_trips;
  CHECK_FALSE(has(run.reply.err, "guesses"));
  // Each trip is an FFMA that waits 4 cycles for the one before, at 1,980 MHz.
  CHECK(of_10000_trips - of_5000_trips == Approx(5000 * 4 / 1980.0).epsilon(0.15));
  CHECK(run.content(2, 0) == bytes_of({5000}));
  CHECK(run.content(4, 0) == bytes_of({10000}));
}

TEST_CASE("What a kernel prints comes by the next synchronisation, and a failed assertion ends the context",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Reply reply = run_values(shell, "printing");
  CHECK(reply.out == "n 1\ncudaSuccess\nn 2\ncudaSuccess\nn 3\ncudaErrorAssert\n");
  CHECK(has(reply.err, "Assertion `*number < 3` failed"));
}

TEST_CASE("A fault is reported when its launch is computed or timed, and every later call gives its error",
          "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string later = "an illegal memory access was encountered\ncudaErrorIllegalAddress\n";
  const Reply reply = run_values(shell, "overrun");
  CHECK(reply.out == "cudaSuccess\n" + later);
  CHECK(has(reply.err, "smsp: error: "));
  CHECK(has(reply.err, "values.cu"));
  CHECK(run_values(shell, "overrun", "--all-values").out == "cudaErrorIllegalAddress\n" + later);
  CHECK(run_values(shell, "timed_trap").out == "cudaErrorLaunchFailure\n");
}

TEST_CASE("CUB sorts, scans and selects rightly, and its checks fail when they should", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/primitives").reply.out ==
        "sort passed\nscan passed\nselect passed\n");
  CHECK(Captured(shell, "--no-gpu --no-content", SMSP_PROGRAM_DIR "/primitives spoiled").reply.out ==
        "sort failed\nscan failed\nselect failed\n");
}
