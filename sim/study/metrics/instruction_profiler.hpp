// Counts the executions, stalls and memory traffic of each instruction, as Nsight Compute's source page does.
#pragma once

#include <vector>

#include "smsp/result.hpp"
#include "study/metrics/usage.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

class InstructionProfiler : public Observer {
 public:
  explicit InstructionProfiler(const Scenario& scenario);

  void issued(const IssueEvent& event) override;
  void stalled(const StallSpan& span) override;
  void begin_period() override;
  void repeat_period(std::uint64_t times) override;

  /// Call once, after the run. The factors extend its counts and its stalls to the blocks that were not simulated.
  void finish(double by_instructions, double by_cycles);

  [[nodiscard]] std::vector<InstructionResult> listing(std::size_t kernel) const;
  [[nodiscard]] std::vector<Usage> usage(std::size_t kernel) const;

 private:
  /// A count for each of a few instructions or pipes.
  class Shares {
   public:
    void add(int key, std::uint64_t count);
    void add_all(const Shares& other, std::uint64_t times);
    [[nodiscard]] std::optional<int> largest() const;

   private:
    std::vector<std::pair<int, std::uint64_t>> counts_;
  };

  struct Tally {
    Usage usage;
    std::uint64_t port_delay = 0;
    std::uint64_t reuse_hits = 0;
    StallCycles stalls{};
    Shares pipes;
    Shares producers;
    Shares units;

    void add(const Tally& other, std::uint64_t times);
    void extend(double by_instructions, double by_cycles);
  };

  struct Code {
    std::size_t first_tally = 0;
    std::vector<Role> roles;
    std::vector<int> bytes_per_lane;
  };

  Tally& recent(int job, std::uint32_t op) { return recent_[kernels_[job].first_tally + op]; }

  const Scenario& scenario_;
  std::vector<Code> kernels_;
  std::vector<Tally> earlier_;
  std::vector<Tally> recent_;  ///< since the period began
};

/// "kernel.cu:18", or nothing.
std::string source_name(const SourceLine& source);

/// Hottest first. Empty when the program has no line information.
std::vector<SourceLineResult> sum_by_source_line(const Program& program, const std::vector<InstructionResult>& listing);

/// The stall samples of a program that was read from an Nsight Compute source page.
Stalls measured_samples(std::span<const Instruction> instructions);

}  // namespace smsp
