#include "program/capture/transfers.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "program/capture/order.hpp"

namespace smsp {
namespace {

const std::vector<std::string> kMemsetKeys = with_keys_of_order({"bytes", "destination", "device", "profiler_range"});
const std::vector<std::string> kCopyKeys = [] {
  std::vector<std::string> keys = kMemsetKeys;
  keys.insert(keys.end(), {"from", "to", "source"});
  return keys;
}();

MemoryTransfer::Side side_in(const Field& field) {
  static const std::vector<std::string> kSides = {"device", "pinned", "pageable", "managed"};
  const auto found = std::ranges::find(kSides, field.text());
  if (found == kSides.end()) field.refuse(R"(expected "device", "pinned", "pageable" or "managed")");
  return static_cast<MemoryTransfer::Side>(found - kSides.begin());
}

}  // namespace

MemoryTransfer transfer_in(const Field& field, bool is_copy) {
  field.expect_keys(is_copy ? kCopyKeys : kMemsetKeys);
  MemoryTransfer transfer{.bytes = field["bytes"].count(0, kMostAddress)};
  if (is_copy) {
    transfer.from = side_in(field["from"]);
    transfer.to = side_in(field["to"]);
  }
  const auto add_buffer = [&](const char* key) {
    if (const auto address = field.find(key))
      transfer.buffers.push_back({address->count(0, kMostAddress), transfer.bytes});
  };
  if (transfer.from == MemoryTransfer::Side::device) add_buffer("source");
  if (transfer.to == MemoryTransfer::Side::device) add_buffer("destination");
  return transfer;
}

}  // namespace smsp
