// Runs traces from standard input, each ended by a form feed, and prints when their kernels read the clock.
// A text that starts with a number is a listing, which is launched with that many threads.
// Arguments are KEY VALUE pairs that change the architecture. replay.py writes the traces.
#include <fmt/ranges.h>

#include <cctype>
#include <iostream>
#include <map>

#include "arch/load.hpp"
#include "sass/input/read.hpp"
#include "timing/lowering/prepare.hpp"
#include "timing/sm/run.hpp"

namespace {

using namespace smsp;

class ClockReader : public Observer {
 public:
  explicit ClockReader(const Workload& kernels) : kernels_(kernels) {}

  void issued(const IssueEvent& event) override {
    const Instruction& instruction = kernels_[event.warp.job].program.instructions[event.op];
    if (event.warp.sub_partition == 0 && instruction.text.ends_with("SR_CLOCKLO")) {
      readings[{event.warp.job, event.warp.warp}].push_back(event.cycle);
    }
  }
  void stalled(const StallSpan& /*span*/) override {}

  std::map<std::pair<int, int>, std::vector<Cycle>> readings;  ///< by job and warp

 private:
  const Workload& kernels_;
};

void replay(const std::string& trace, const Arch& arch) {
  const bool launched = std::isdigit(static_cast<unsigned char>(trace.front())) != 0;
  Workload kernels = read_text(trace.substr(launched ? trace.find('\n') : 0), "probe").kernels;
  if (launched) {
    const Argument out{.kind = Argument::Kind::pointer, .bytes = 8, .alignment = 8, .buffer_bytes = 1 << 20};
    kernels.front().run = Launch{Dim3{}, Dim3{static_cast<std::uint32_t>(std::stoi(trace))}, 4096, 64, {out}};
  }
  std::vector<Job> jobs;
  for (const Kernel& kernel : kernels) jobs.push_back(prepare(kernel, arch).job);
  ClockReader reader(kernels);
  run(arch, jobs, {.fast_forward = !launched, .observer = &reader});
  std::vector<std::vector<Cycle>> rows;
  for (const auto& [warp, row] : reader.readings)
    rows.emplace_back(row.begin() + (launched ? std::ssize(row) / 2 : 0), row.end());
  fmt::print("{}\n", rows);
}

}  // namespace

int main(int count, char** words) {
  try {
    std::vector<Setting> settings;
    for (int i = 1; i + 1 < count; i += 2) settings.push_back({words[i], words[i + 1]});
    const Arch arch = load_arch("h100", settings);
    for (std::string trace; std::getline(std::cin, trace, '\f');) replay(trace, arch);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
