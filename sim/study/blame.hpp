// Charges a run to its instructions, as Nsight Compute's source page does.
#pragma once

#include <map>
#include <vector>

#include "smsp/result.hpp"
#include "study/scenario.hpp"

namespace smsp {

class Blame : public Observer {
 public:
  explicit Blame(const Scenario& scenario);

  void issued(const IssueEvent& event) override;
  void stalled(const StallSpan& span) override;
  void begin_period() override;
  void repeat_period(std::uint64_t times) override;

  /// After the run. The factors extend its counts and its stalls to the blocks that were not simulated.
  std::vector<InstructionResult> listing(std::size_t kernel, double by_instructions, double by_cycles);

 private:
  /// A count for each of a few instructions or pipes.
  using Shares = std::map<int, std::uint64_t>;

  struct Tally {
    std::uint64_t executions = 0;
    std::uint64_t port_delay = 0;
    std::uint64_t reuse_hits = 0;
    std::uint64_t wavefronts = 0;
    std::uint64_t ideal_wavefronts = 0;
    std::uint64_t sectors = 0;
    StallCycles stalls{};
    Shares pipes;
    Shares producers;
    Shares units;

    static constexpr std::array kCounts = {&Tally::executions, &Tally::port_delay,       &Tally::reuse_hits,
                                           &Tally::wavefronts, &Tally::ideal_wavefronts, &Tally::sectors};

    void add(const Tally& other, std::uint64_t times);
    void extend(double by_instructions, double by_cycles);
  };

  Tally& recent(int job, std::uint32_t op) { return recent_[first_[job] + op]; }

  const Scenario& scenario_;
  std::vector<std::size_t> first_;  ///< where each kernel's tallies start
  std::vector<Tally> earlier_;
  std::vector<Tally> recent_;  ///< since the period began
};

/// Hottest first. Empty when the program has no line information.
std::vector<SourceLineResult> sum_by_source_line(const Program& program, const std::vector<InstructionResult>& listing);

/// The stall samples of a program that was read from an Nsight Compute source page.
Stalls measured_samples(std::span<const Instruction> instructions);

}  // namespace smsp
