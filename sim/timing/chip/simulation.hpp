// The one simulation of the chip, event by event. The dispatcher deals each launch's clusters to the SMs in turn, the
// blocks of an SM share it, and all queue for what the chip has only once. So no result can pass a peak.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "arch/arch.hpp"
#include "timing/chip/bundles.hpp"

namespace smsp::grid {

/// What the host does between queuing one operation and the next.
struct HostStep {
  double microseconds = 0;         ///< of its own work
  std::vector<std::size_t> waits;  ///< for the end of these operations
  double after_waits = 0;          ///< from then until it has queued the next
};

/// Something that a program has queued. Times are in microseconds, and indices are those of earlier operations.
struct Operation {
  std::shared_ptr<const Workload> workload;  ///< null for what takes no time, such as an event
  double earliest = 0;                       ///< when the host has queued it
  std::vector<std::size_t> after;            ///< these must have ended
  double gap = 0;                            ///< from the last end among `after` to its start
  std::optional<std::size_t> overlaps;       ///< the launch before it, if it is a programmatic dependent one
  std::optional<HostStep> host;              ///< before it. With none, the host is far ahead
};

struct Interval {
  double start = 0;
  double end = 0;
};

/// The time that a bundle has spent on a group of SMs.
struct Stay {
  Bundle bundle;
  int group = 0;  ///< as in Chip::gpcs_of_sm_groups
  Interval interval;
  ByBound<double> waited{};  ///< of that time, the part in which it could not run
};

/// A workload whose duration alone is known costs next to nothing while it overlaps no other.
std::vector<Interval> run_queue(std::span<const Operation> operations, const Arch& arch);

/// Runs one workload by itself on the first `sms` SMs, and returns its duration. `on_stay` hears of each as it ends.
double run_alone(const Workload& workload, const Chip& chip, int sms,
                 const std::function<void(const Stay&)>& on_stay = {});

}  // namespace smsp::grid
