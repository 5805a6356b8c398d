// What each operation of a program waits for, and how a capture says so. Events, host functions and what the filters
// leave out have no entry there, so an entry waits for the entries behind them, and for those that the host had waited
// for.
#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <unordered_map>
#include <vector>

namespace smsp::record {

/// Rises in the order of queuing, from 1.
using OperationId = std::uint64_t;
using OperationIds = std::vector<OperationId>;

struct Order {
  std::uint64_t stream = 0;  ///< 0 for the legacy default stream, and then in the order of their creation
  int priority = 0;          ///< of that stream, where less is more urgent
  /// All that it waits for directly, which includes the operation before it in its stream. A node of a graph has its
  /// edges here in place of that.
  OperationIds after;
  /// No call of the host queues it. The call that launches a graph queues a Marker, which its first nodes wait for.
  bool is_in_graph = false;
};

class EntryWaits {
 public:
  /// `entry` is the operation's id in the capture. Returns that entry's "id", "stream", "graph" and "waits".
  nlohmann::json add(OperationId id, const Order& order, std::optional<std::uint64_t> entry);
  /// The host has seen these end.
  void note_wait(const OperationIds& operations);
  /// The ids of the entries behind its latest waits in a row.
  [[nodiscard]] std::vector<std::uint64_t> waited_for() const;

 private:
  /// The ids of entries. Only the last of each stream matters, and a node of a graph is in none.
  using Latest = std::map<std::uint64_t, std::uint64_t>;

  void merge_into(Latest& latest, const OperationIds& operations) const;

  std::unordered_map<OperationId, Latest> behind_;
  Latest waited_;
  std::uint64_t waits_ = 0;
  std::map<std::uint64_t, std::uint64_t> waits_seen_;  ///< by stream
  bool has_just_waited_ = false;
};

}  // namespace smsp::record
