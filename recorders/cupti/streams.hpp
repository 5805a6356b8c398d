// Follows the program's streams and events, so that each entry of the capture can say what it waits for. Any thread may
// call any function.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <tuple>
#include <vector>

#include "common/journal.hpp"
#include "common/order.hpp"
#include "cupti/graphs.hpp"
#include "cupti/host_gaps.hpp"
#include "cupti/host_time.hpp"

namespace smsp::record {

class Streams {
 public:
  Streams(const Driver& driver, Journal& journal, const HostTime& host_time)
      : driver_(driver), journal_(journal), host_time_(host_time) {}

  /// What goes into a graph runs only when that graph is launched.
  [[nodiscard]] bool runs_now(CUstream stream) const;

  /// Queues one step or a graph's. Returns the keys of each step's order, or null for one that has no admission.
  std::vector<nlohmann::json> queue(CUstream stream, std::span<const Step> steps);
  void record(CUevent event, CUstream stream);
  void wait(CUstream stream, CUevent event);

  // The host has seen the end of that work.
  void has_ended(CUstream stream);
  void has_ended(CUevent event);
  void all_have_ended();
  /// What the host has done so far is no part of the capture.
  void start_range();

 private:
  /// A context has a legacy stream, and one for each thread.
  using Name = std::tuple<CUcontext, CUstream, std::thread::id>;

  struct Stream {
    std::uint64_t number = 0;
    bool is_blocking = true;
    OperationId latest = 0;
  };

  /// These two ask the driver, so they come before the lock.
  [[nodiscard]] Name name_of(CUstream stream) const;
  [[nodiscard]] bool is_blocking(CUstream stream) const;

  /// Of the next operation in that stream.
  Order order_in(const Name& name, bool is_blocking);
  /// Adds an operation that has no entry.
  OperationId mark(const Order& order);
  void note_wait(OperationId operation);
  /// Says in an entry's keys what the host has done since the last entry.
  void add_keys_of_host(const HostGap& gap, nlohmann::json& keys);

  const Driver& driver_;
  Journal& journal_;
  const HostTime& host_time_;
  std::mutex mutex_;
  std::map<Name, Stream> streams_;
  std::map<CUevent, OperationId> events_;
  EntryWaits waits_;
  OperationId last_id_ = 0;
  HostGaps gaps_;
  bool has_entry_ = false;  ///< in this range
  std::vector<std::uint64_t> told_waits_;
};

}  // namespace smsp::record
