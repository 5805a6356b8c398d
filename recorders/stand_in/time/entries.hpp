// Writes operations into the capture, as far as the filters and the limit on repeats let it.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <unordered_map>

#include "common/journal.hpp"
#include "common/order.hpp"

namespace smsp::record {

class Entries {
 public:
  /// `work` has the journal's keys, or is null. Returns the entry's id.
  std::optional<std::uint64_t> add(OperationId id, const Order& order, const nlohmann::json& work);
  void note_wait(const OperationIds& operations) { waits_.note_wait(operations); }

 private:
  std::optional<Admission> admit(const nlohmann::json& work);

  EntryWaits waits_;
  std::uint64_t transfers_since_launch_ = 0;
  std::unordered_map<std::string, std::uint64_t> repeats_;  ///< by kernel and shape
};

}  // namespace smsp::record
