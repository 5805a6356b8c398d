#include "stand_in/time/entries.hpp"

#include <utility>

#include "stand_in/host.hpp"

namespace smsp::record {
namespace {

using nlohmann::json;

/// The capture may keep less than the program's times rest on.
json with_content_up_to(std::uint64_t most_bytes, json launch) {
  json kept;
  for (const json& content : launch["contents"]) {
    if (launch["buffers"][content[0].get<std::size_t>()]["bytes"] <= most_bytes) kept.push_back(content);
  }
  launch.erase("contents");
  if (!kept.empty()) launch["contents"] = std::move(kept);
  if (most_bytes == 0) launch.erase("constants");
  return launch;
}

}  // namespace

std::optional<Admission> Entries::admit(const json& work) {
  const std::uint64_t most = journal().settings().repeats;
  if (work.is_null()) return std::nullopt;
  if (work.contains("bytes")) return transfers_since_launch_++ < most ? journal().admit_transfer() : std::nullopt;
  const std::string name = work.at(work.contains("kernel") ? "kernel" : "name");
  std::string shape = name;
  for (const char* key : {"grid", "block", "shape"}) shape += work.value(key, json()).dump();
  if (repeats_[shape]++ >= most) {
    journal().leave_out_repeat();
    return std::nullopt;
  }
  const std::optional<Admission> admission = journal().admit(name);
  if (admission) transfers_since_launch_ = 0;
  return admission;
}

std::optional<std::uint64_t> Entries::add(OperationId id, const Order& order, const json& work) {
  const std::optional<Admission> admission = admit(work);
  const std::optional<std::uint64_t> entry = admission ? std::optional(journal().next_id()) : std::nullopt;
  const json of_order = waits_.add(id, order, entry);
  if (!admission) return std::nullopt;
  json keys = work.contains("kernel") ? with_content_up_to(journal().settings().content_bytes, work) : work;
  keys.update(of_order);
  if (work.contains("bytes")) {
    journal().add_transfer(*admission, std::move(keys));
  } else {
    journal().add(*admission, std::move(keys));
  }
  return entry;
}

}  // namespace smsp::record
