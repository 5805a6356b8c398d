// Hands operations to smsp, which works out their values and their times. Call it with the lock of the API held.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "program/record/queued.hpp"
#include "stand_in/schedule.hpp"
#include "stand_in/time/entries.hpp"
#include "stand_in/time/managed.hpp"

namespace smsp::record {

/// An operation as the host has queued it.
struct Submission {
  OperationId id = 0;
  Order order;
  double earliest = 0;  ///< when it reaches the GPU, on the program's clock
  bool follows_slow_host = false;
  std::vector<std::string> ranges;
};

class Timeline {
 public:
  OperationId new_id() { return ++last_id_; }

  /// All that it waits for has been added. Returns whether its call must wait for its end. Throws a Refusal.
  bool add(const Submission& submission, const Operation& operation);

  /// On the program's clock. Those that have not been waited for may end later once more is queued.
  const std::vector<double>& ends_of(const OperationIds& operations);
  /// Whether a launch between the two could not be simulated.
  [[nodiscard]] bool has_failure_between(OperationId first, OperationId last) const;
  void note_wait(const OperationIds& operations) { entries_.note_wait(operations); }

 private:
  /// `work` has the journal's keys, or is null.
  void queue(const Submission& submission, const nlohmann::json& work, double gap);
  void queue(const Submission& submission, const nlohmann::json& work);
  void queue_after_migration(Submission submission, const nlohmann::json& work);
  bool copy(const Submission& submission, const Rows& rows);
  void fill(const Submission& submission, const Rows& rows);
  void prefetch(const Submission& submission, const Prefetch& prefetch);

  OperationId last_id_ = 0;
  std::unordered_map<std::string, std::size_t> works_;  ///< their numbers, by their JSON
  Entries entries_;
  ManagedPages managed_;
  std::set<OperationId> failures_;
  std::optional<OperationIds> asked_;  ///< since anything was queued, as a program that polls asks again and again
  std::vector<double> ends_;
};

}  // namespace smsp::record
