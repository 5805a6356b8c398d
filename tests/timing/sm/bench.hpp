// Runs a few instructions on one SM, and keeps what happened on its first sub-partition.
#pragma once

#include <fmt/core.h>

#include <map>
#include <regex>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"
#include "timing/lowering/prepare.hpp"
#include "timing/sm/run.hpp"

namespace smsp::bench {

using Cycles = std::vector<Cycle>;

/// Lines end at `;` too. `S4 NOP` and `Y4 NOP` stand for control codes with no counters.
inline std::string spelled_out(const std::string& code) {
  std::string text = std::regex_replace(code, std::regex("; *"), "\n");
  text = std::regex_replace(text, std::regex(R"((^|\n)S(\d+) )"), "$1[B------:R-:W-:-:S$2] ");
  return std::regex_replace(text, std::regex(R"((^|\n)Y(\d+) )"), "$1[B------:R-:W-:Y:S$2] ");
}

inline std::string times(int count, const std::string& line) {
  std::string code;
  for (int i = 0; i < count; ++i) code += line + ";";
  return code;
}

class Bench : public Observer {
 public:
  /// `adjust` sees each job before the run.
  explicit Bench(const std::string& code, const std::vector<Setting>& settings = {},
                 const std::function<void(Job&)>& adjust = {}, RunOptions options = {.fast_forward = false},
                 const std::string& gpu = "h100")
      : arch(load_arch(gpu, settings)), kernels_(read_text(".trace 1\n" + spelled_out(code), "test").kernels) {
    std::vector<Job> jobs;
    for (const Kernel& kernel : kernels_) {
      jobs.push_back(prepare(kernel, arch).job);
      if (adjust) adjust(jobs.back());
    }
    if (!options.fast_forward) options.observer = this;
    counts = run(arch, jobs, options);
  }

  /// When the n-th warp of a kernel on the first sub-partition issued.
  [[nodiscard]] Cycles issues(int kernel = 0, int warp = 0) const {
    Cycles cycles;
    for (const IssueEvent& event : events) {
      if (event.warp.job == kernel && event.warp.warp == warp * arch.sub_partitions) cycles.push_back(event.cycle);
    }
    return cycles;
  }

  /// A digit for each issue: its kernel plus its warp.
  [[nodiscard]] std::string order() const {
    std::string digits;
    for (const IssueEvent& event : events)
      digits += std::to_string(event.warp.job + event.warp.warp / arch.sub_partitions);
    return digits;
  }

  [[nodiscard]] int sum(int IssueEvent::*field) const {
    int total = 0;
    for (const IssueEvent& event : events) total += event.*field;
    return total;
  }

  /// Warp-cycles on the first sub-partition.
  [[nodiscard]] Cycle under(Stall reason) const { return stalls_[static_cast<int>(reason)]; }

  void issued(const IssueEvent& event) override {
    if (event.warp.sub_partition == 0) events.push_back(event);
    if (event.warp.warp == 0 && event.op == 0) starts.push_back(event.cycle);
  }
  void stalled(const StallSpan& span) override {
    if (span.warp.sub_partition == 0) stalls_[static_cast<int>(span.reason)] += span.end - span.begin;
  }

  Arch arch;
  Counts counts;
  std::vector<IssueEvent> events;
  Cycles starts;  ///< when each block's first warp issued its first instruction, on any sub-partition

 private:
  Workload kernels_;
  std::array<Cycle, kStallNames.size()> stalls_{};
};

/// When a lone warp issues each instruction.
inline Cycles issues(const std::string& code, const std::vector<Setting>& settings = {}) {
  return Bench(".subpartitions 1;" + code, settings).issues();
}

inline Cycle last_issue(const std::string& code, const std::vector<Setting>& settings = {}) {
  return issues(code, settings).back();
}

/// The cycles for which the instructions hold up dispatch.
inline int delay(const std::string& code, const std::vector<Setting>& settings = {}) {
  return Bench(".subpartitions 1;" + code, settings).sum(&IssueEvent::port_delay);
}

}  // namespace smsp::bench
