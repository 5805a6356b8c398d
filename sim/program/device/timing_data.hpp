// Gives the timing of a launch the data that decides it, and computes no more for that than it has to.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "program/device/likely.hpp"
#include "program/device/recurring.hpp"
#include "program/device/targets.hpp"

namespace smsp::device {

/// An allocation, or a part of one.
struct TimedBuffer {
  Range range;
  std::optional<std::string> file;  ///< with its content, as Host::keep names it
};

class TimingData {
 public:
  /// No content is kept of a range over `most_bytes`.
  TimingData(const Arch& arch, Host& host, HostMemory& host_memory, Memory& memory, Queue& queue,
             std::uint64_t most_bytes)
      : arch_(arch),
        host_(host),
        host_memory_(host_memory),
        memory_(memory),
        queue_(queue),
        most_bytes_(most_bytes),
        likely_(arch, host) {}

  /// The known parts of the allocations whose data can decide the call's time. Throws KernelFault.
  std::vector<TimedBuffer> contents_for(Call& call, Targets& targets);

  /// Adds the other known parts of up to `most_bytes`, as far as they need no computing.
  void add_at_hand(const Allocations& allocations, std::uint64_t most_bytes, std::vector<TimedBuffer>& contents);

  /// The file that holds these bytes, or nothing once there is no room.
  std::optional<std::string> file_with(std::string_view bytes);
  /// They only save time, and keep memory alive that computing a launch would not free.
  void forget_earlier_contents() { likely_.forget_answers(); }

 private:
  void add_parts(Call& call, const Allocation& allocation, bool varies, bool is_minor,
                 std::vector<TimedBuffer>& buffers);
  std::optional<std::string> file_of(const Allocation& allocation, const Range& part, bool may_compute);
  std::optional<std::string> file_of(const Contents& contents, bool may_compute);
  /// For the launch's `number`th input that decides its time.
  std::optional<std::string> deciding_file_of(const Call& call, std::size_t number, const Contents& contents);
  /// For an allocation that is out of reach as a whole. The rest of it is guessed.
  void add_parts_within_reach(const Call& call, const Allocation& allocation, std::vector<TimedBuffer>& buffers);
  /// Whether data that has yet to be computed can be left so. Launches of one shape share the answer.
  bool does_without(const Call& call, const Allocations& deciding);
  [[nodiscard]] std::uint64_t spare_effort() const;
  bool can_spare(const Contents& contents);

  const Arch& arch_;
  Host& host_;
  HostMemory& host_memory_;
  Memory& memory_;
  Queue& queue_;
  std::uint64_t most_bytes_;
  LikelyArrays likely_;
  RecurringData recurring_{kSpareEffort};
  std::uint64_t spent_on_minor_data_ = 0;  ///< warp instructions
  std::unordered_map<Digest, std::string> files_;
  std::unordered_map<Digest, bool> does_without_;
};

/// Cuts the allocations into the parts that have content and those between them.
std::vector<TimedBuffer> buffers_of(const Allocations& allocations, std::vector<TimedBuffer> contents);

}  // namespace smsp::device
