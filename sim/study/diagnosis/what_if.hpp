// What a change would buy a launch: the same prediction again, of another GPU or of changed code.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "study/diagnosis/trial.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

struct WhatIfRun {
  std::string name;
  std::function<void()> run;
};

/// Runs them on all cores, and returns those that stopped early. A changed GPU or kernel can deadlock where the real
/// one does not, so that is no error of the user's.
std::vector<UnfinishedWhatIf> run_what_ifs(std::span<const WhatIfRun> runs);

/// Each speed-up is that of the whole launch, and its run throws RunStopped if it cannot end.
class LaunchWhatIf {
 public:
  /// Both must outlive this. The outcome is that of the scenario's one launch.
  LaunchWhatIf(const Scenario& scenario, const Outcome& outcome);

  [[nodiscard]] double speedup_on(const Arch& arch) const;
  [[nodiscard]] double speedup_with(const Fix& fix) const;
  /// With the warps started in another order, which shows the model's noise.
  [[nodiscard]] double speedup_in_phase(std::uint64_t phase) const;

  /// Cuts the same work into the number of smaller blocks that spreads it best, with no more of them on an SM than now.
  /// Nothing if no number helps.
  [[nodiscard]] std::optional<Fix> even_grid() const;
  /// Smaller blocks would wait for nobody, which says nothing about a launch whose time is such waits.
  [[nodiscard]] bool may_cut_blocks() const;

  /// Runs the launch again, unchanged, as far as the limit on instructions allows.
  void watch(Observer& observer) const;

  [[nodiscard]] std::span<const exec::Assumption> guesses() const { return outcome_.guesses.front(); }
  /// Of the SM that is active the longest.
  [[nodiscard]] std::uint64_t blocks_of_last_sm() const { return outcome_.occupancy.front()->blocks; }

 private:
  [[nodiscard]] double speedup_of(const Fix& fix, const RunOptions& options) const;

  const Scenario& scenario_;
  const Subject& subject_;
  const Outcome& outcome_;
};

}  // namespace smsp
