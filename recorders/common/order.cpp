#include "common/order.hpp"

#include <algorithm>
#include <utility>

namespace smsp::record {
namespace {

void merge_latest(std::map<std::uint64_t, std::uint64_t>& into, const std::map<std::uint64_t, std::uint64_t>& more) {
  for (const auto& [stream, entry] : more) into[stream] = std::max(into[stream], entry);
}

}  // namespace

void EntryWaits::merge_into(Latest& latest, const OperationIds& operations) const {
  for (const OperationId operation : operations) {
    if (const auto found = behind_.find(operation); found != behind_.end()) merge_latest(latest, found->second);
  }
}

void EntryWaits::note_wait(const OperationIds& operations) {
  if (!std::exchange(has_just_waited_, true)) waited_.clear();
  merge_into(waited_, operations);
  ++waits_;
}

std::vector<std::uint64_t> EntryWaits::waited_for() const {
  std::vector<std::uint64_t> entries;
  entries.reserve(waited_.size());
  for (const auto& [stream, entry] : waited_) entries.push_back(entry);
  return entries;
}

nlohmann::json EntryWaits::add(OperationId id, const Order& order, std::optional<std::uint64_t> entry) {
  constexpr std::uint64_t kInNoStream = std::uint64_t{1} << 63;
  constexpr OperationId kRemembered = 1 << 17;
  behind_.erase(id - kRemembered);
  has_just_waited_ = false;
  Latest before;
  merge_into(before, order.after);
  if (std::exchange(waits_seen_[order.stream], waits_) != waits_) merge_latest(before, waited_);
  if (!entry) {
    if (!before.empty()) behind_[id] = std::move(before);
    return {};
  }

  nlohmann::json keys = {{"id", *entry}};
  if (order.stream != 0) keys["stream"] = order.stream;
  if (order.is_in_graph) keys["graph"] = true;
  for (const auto& [stream, earlier] : before) {
    if (order.is_in_graph || stream != order.stream) keys["waits"].push_back(earlier);
  }
  behind_[id] = {{order.is_in_graph ? kInNoStream + *entry : order.stream, *entry}};
  return keys;
}

}  // namespace smsp::record
