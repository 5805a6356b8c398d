// What a change would buy a launch. Only the SM that ends last runs again, and the others are taken to gain as much.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "study/diagnosis/fixes.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

struct WhatIfRun {
  std::string name;
  std::function<void()> run;
};

/// Runs them on all cores, and returns those that stopped early. A changed GPU or kernel can deadlock where the real
/// one does not, so that is no error of the user's.
std::vector<UnfinishedWhatIf> run_what_ifs(std::span<const WhatIfRun> runs);

class LaunchWhatIf {
 public:
  /// Both must outlive this. The outcome is that of the scenario's one launch.
  LaunchWhatIf(const Scenario& scenario, const Outcome& outcome);

  struct Variation {
    const Arch* arch = nullptr;            ///< default: the scenario's
    const grid::SmGroup* group = nullptr;  ///< other blocks for the SM to run; default: its own
    JobChange change;
    std::uint64_t phase = 0;
    Observer* observer = nullptr;
  };

  /// Returns the SM's cycles per instruction with the variation, divided by those without it. Throws RunStopped.
  [[nodiscard]] double relative_time(const Variation& variation) const;

  /// Runs the SM again, unchanged, as far as the limit on instructions allows.
  void watch(Observer& observer) const;

  /// Returns the speed-up of the whole launch if its SMs took that share of their time. The launch overhead stays.
  [[nodiscard]] double speedup(double relative_time) const;
  /// This also counts that the same work in less time draws more power, and so lowers the clock.
  [[nodiscard]] double speedup_with_droop(double relative_time) const;
  /// Returns the largest speed-up that is possible while device memory has to move the same bytes.
  [[nodiscard]] double room_in_device_memory() const;

  /// The relative time if all SMs had an equal part of the work, at the pace of this one.
  [[nodiscard]] double evenly_spread(int sms) const;

  [[nodiscard]] std::span<const exec::Assumption> guesses() const { return outcome_.guesses.front(); }
  [[nodiscard]] const grid::SmGroup& group() const { return *outcome_.last_group; }

 private:
  const Scenario& scenario_;
  const Subject& subject_;
  const Outcome& outcome_;
  GpuResult gpu_;
};

}  // namespace smsp
