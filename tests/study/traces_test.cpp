// The shipped traces against the listings that they come from, and against the H100's own figures.
#include <fmt/core.h>

#include <algorithm>

#include "catch.hpp"
#include "sass/analysis/loop_body.hpp"
#include "sass/input/control_notation.hpp"
#include "sass/input/read.hpp"
#include "sass/input/whole_file.hpp"
#include "smsp/simulate.hpp"
#include "study/requests.hpp"
#include "study/validate/measurements.hpp"

using namespace smsp;

namespace {

Result shipped_trace(const std::string& name) { return simulate(request_for_file("traces/" + name + ".trace")); }

std::string in_repository(const std::string& path) { return SMSP_SOURCE_DIR "/" + path; }

/// An instruction's control code and text. A trace's branch names no target, so that is left out.
std::string line_of(const Instruction& instruction) {
  const std::string& text = instruction.text;
  return control_text(instruction.control.value()) + ' ' +
         (instruction.opcode == "BRA" ? text.substr(0, text.find("BRA") + 3) : text);
}

/// The lines of one iteration of a trace's kernel, with its repeats written out.
std::vector<std::string> unrolled_lines(const Kernel& kernel) {
  const std::vector<Repeat>& repeats = std::get<Script>(kernel.run).repeats;
  std::vector<std::uint64_t> passes(repeats.size());
  std::vector<std::string> lines;
  for (int index = 0; index < std::ssize(kernel.program.instructions);) {
    lines.push_back(line_of(kernel.program.instructions[index++]));
    for (std::size_t repeat = repeats.size(); repeat-- > 0;) {  // an inner repeat comes after its outer one
      if (repeats[repeat].end != index) continue;
      passes[repeat] = (passes[repeat] + 1) % repeats[repeat].count;
      if (passes[repeat] == 0) continue;
      index = repeats[repeat].begin;
      break;
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("Each DMUL and FFMA trace holds the main loops of two stored listings, and quotes their measurement") {
  const auto [name, ffma] = GENERATE(table<std::string, std::string>({{"ilp1", "ffma_1"},
                                                                      {"ilp1_two_sources", "ffma_1.fewer"},
                                                                      {"ilp2", "ffma_2"},
                                                                      {"ilp3", "ffma_3"},
                                                                      {"ilp4", "ffma_4"}}));
  const std::string file = in_repository("traces/fp64_fma_" + name + ".trace");
  const std::string text = read_whole_file(file, 1 << 20);
  const Workload kernels = read_file(file).kernels;
  const std::vector<std::string> listings = {"dmul_two_chains", ffma};
  INFO(file);
  REQUIRE(kernels.size() == listings.size());
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const std::string listing = "validation/h100/sass/" + listings[index] + ".sass";
    const Program loop = cut_loop(read_file(in_repository(listing)).kernels.front().program).program;
    std::vector<std::string> compiled;
    std::ranges::transform(loop.instructions, std::back_inserter(compiled), line_of);
    CHECK(unrolled_lines(kernels[index]) == compiled);
    CHECK(kernels[index].program.instructions.front().address == loop.instructions.front().address);
    CHECK(text.find(listing) != std::string::npos);
  }

  const std::vector<MeasuredCase> cases = read_measurements(in_repository("validation/h100")).cases;
  const auto measured = std::ranges::find(cases, "dmul_two_chains-132x128+" + ffma + "-132x128", &MeasuredCase::id);
  REQUIRE(measured != cases.end());
  const std::vector<double>& speeds = measured->relative_speeds;
  CHECK(text.find(fmt::format("speeds are {:.3f} and {:.3f}.", speeds.at(0), speeds.at(1))) != std::string::npos);
}

TEST_CASE("The NANOSLEEP trace repeats the first NANOSLEEP of its listing, as often as the listing has one") {
  std::vector<Instruction> sleeps =
      read_file(in_repository("validation/h100/sass/nanosleep_row.sass")).kernels.front().program.instructions;
  std::erase_if(sleeps, [](const Instruction& instruction) { return instruction.opcode != "NANOSLEEP"; });
  CHECK(unrolled_lines(read_file(in_repository("traces/nanosleep.trace")).kernels.front()) ==
        std::vector(sleeps.size(), line_of(sleeps.at(0))));
}

TEST_CASE("The DMUL and FFMA kernels have the H100's IPC alone") {
  const auto [name, ipc] = GENERATE(table<std::string, double>(
      {{"fp64_fma_ilp1", 1.01}, {"fp64_fma_ilp2", 2.01}, {"fp64_fma_ilp3", 2.95}, {"fp64_fma_ilp4", 3.75}}));
  const Result result = shipped_trace(name);
  CHECK(result.kernels[0].ipc_alone.value() == Approx(1.01).epsilon(0.02));
  CHECK(result.kernels[1].ipc_alone.value() == Approx(ipc).epsilon(0.02));
}

TEST_CASE("One FFMA chain and the DMULs slow each other to 0.88, until a source register goes") {
  for (const auto& kernel : shipped_trace("fp64_fma_ilp1").kernels) {
    CHECK(kernel.relative_speed.value() == Approx(0.88).margin(0.03));
  }
  for (const auto& kernel : shipped_trace("fp64_fma_ilp1_two_sources").kernels) CHECK(kernel.relative_speed >= 0.96);
}

TEST_CASE("NANOSLEEP executes at IPC 0.25, issues at 0.5, and waits for the branch unit") {
  const Result result = shipped_trace("nanosleep");
  CHECK(result.ipc == Approx(0.25).epsilon(0.02));
  CHECK(result.issued_ipc == Approx(0.5).epsilon(0.02));
  CHECK(result.stalls[0].reason == "branch_resolving");
}

TEST_CASE("PMTRIG, FFMA and FP32 with integer work pass IPC 3.7 with two warps") {
  CHECK(shipped_trace(GENERATE("pmtrig", "ffma", "fp32_int")).ipc > 3.7);
}
