#include "stand_in/time/timeline.hpp"

#include <algorithm>
#include <variant>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/time/clock.hpp"

namespace smsp::record {
namespace {

using nlohmann::json;

/// `kind` is a MemoryKind, or null for plain host memory.
std::string side_of(const json& kind) {
  if (kind.is_null()) return "pageable";
  return kind == MemoryKind::device || kind == MemoryKind::managed ? "device" : "pinned";
}

json launch_with_data(const KernelLaunch& launch) {
  json whole = to_json(launch.record);
  whole.update(ask("launch", {{"record", whole}, {"module", launch.kernel->module->number}}));
  return whole;
}

}  // namespace

void Timeline::queue(const Submission& submission, const json& work, double gap) {
  Queued queued{.id = submission.id,
                .after = submission.order.after,
                .earliest = submission.earliest,
                .gap = gap,
                .is_programmatic = work.contains("programmatic"),
                .follows_slow_host = submission.follows_slow_host,
                .ranges = submission.ranges};
  json message;
  if (!work.is_null()) {
    const auto [known, is_new] = works_.try_emplace(work.dump(), works_.size());
    if (is_new) message["work"] = work;
    queued.work = known->second;
  }
  queued.entry = entries_.add(submission.id, submission.order, work).value_or(Queued::kNone);
  message["queued"] = queued;
  announce("queue", message);
  asked_.reset();
}

void Timeline::queue(const Submission& submission, const json& work) {
  queue(submission, work, submission.order.is_in_graph ? device().host.graph_gap : device().host.stream_gap);
}

/// A kernel stalls on the managed pages that the device lacks, which is as if they moved before it starts.
void Timeline::queue_after_migration(Submission submission, const json& work) {
  std::uint64_t bytes = 0;
  for (const json& buffer : work.value("buffers", json::array())) {
    const Buffer range{buffer.at("address"), buffer.at("bytes")};
    if (is_of_kind(range.address, MemoryKind::managed)) bytes += managed_.move_to_device(range);
  }
  if (bytes > 0) {
    const Submission migration{new_id(), submission.order, submission.earliest};
    queue(migration, {{"bytes", bytes}, {"from", "managed"}, {"to", "device"}});
    submission.order.after = {migration.id};
  }
  queue(submission, work);
}

bool Timeline::copy(const Submission& submission, const Rows& rows) {
  const json kinds = ask("copy", rows);
  if (kinds[0] == MemoryKind::managed) managed_.move_to_device({rows.to, rows.bytes()});
  const std::string to = side_of(kinds[0]);
  const std::string from = side_of(kinds[1]);
  json work = {{"bytes", rows.bytes()}, {"from", from}, {"to", to}};
  if (from == "device") work["source"] = rows.from;
  if (to == "device") work["destination"] = rows.to;
  queue(submission, work);
  return to == "pageable" || (from == "pageable" && rows.bytes() > kMostStagedBytes);
}

void Timeline::fill(const Submission& submission, const Rows& rows) {
  if (ask("fill", rows)[0] == MemoryKind::managed) managed_.move_to_device({rows.to, rows.bytes()});
  queue(submission, {{"bytes", rows.bytes()}, {"destination", rows.to}});
}

void Timeline::prefetch(const Submission& submission, const Prefetch& prefetch) {
  const bool is_managed = is_of_kind(prefetch.range.address, MemoryKind::managed);
  std::uint64_t bytes = 0;
  if (is_managed)
    bytes = prefetch.to_device ? managed_.move_to_device(prefetch.range) : managed_.move_to_host(prefetch.range);
  if (bytes == 0) return queue(submission, {}, 0);
  Submission prepared = submission;
  prepared.earliest += device().host.allocation;  // the driver maps the pages first
  queue(prepared, {{"bytes", bytes},
                   {"from", prefetch.to_device ? "pinned" : "device"},
                   {"to", prefetch.to_device ? "device" : "pinned"}});
}

bool Timeline::add(const Submission& submission, const Operation& operation) {
  const HostCosts& costs = device().host;
  if (const auto* rows = std::get_if<Copy>(&operation)) return copy(submission, rows->rows);
  if (const auto* launch = std::get_if<KernelLaunch>(&operation)) {
    queue_after_migration(submission, launch_with_data(*launch));
  } else if (const auto* call = std::get_if<LibraryCall>(&operation)) {
    queue_after_migration(submission, ask("library_call", call->call));
  } else if (const auto* rows = std::get_if<Fill>(&operation)) {
    fill(submission, rows->rows);
  } else if (const auto* range = std::get_if<Prefetch>(&operation)) {
    prefetch(submission, *range);
  } else if (const auto* marker = std::get_if<Marker>(&operation)) {
    queue(submission, {}, marker->is_event ? costs.between_events : marker->starts_graph ? costs.stream_gap : 0);
  } else {
    if (const auto* release = std::get_if<Release>(&operation)) ask("release", release->address);
    queue(submission, {}, 0);
  }
  return false;
}

const std::vector<double>& Timeline::ends_of(const OperationIds& operations) {
  if (asked_ == operations) return ends_;
  const json answer = ask("ends", {{"operations", operations}, {"now", program_clock::now()}});
  answer.at("ends").get_to(ends_);
  for (const OperationId failed : answer.at("failures")) failures_.insert(failed);
  asked_ = operations;
  return ends_;
}

bool Timeline::has_failure_between(OperationId first, OperationId last) const {
  return failures_.lower_bound(std::min(first, last)) != failures_.lower_bound(std::max(first, last));
}

}  // namespace smsp::record
