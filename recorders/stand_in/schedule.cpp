#include "stand_in/schedule.hpp"

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/timeline.hpp"

namespace smsp::record {
namespace {

struct Schedule {
  Timeline timeline;
  std::vector<std::size_t> ends = {0};  ///< in the timeline, by id
};

Schedule& the_schedule() {
  static auto* const schedule = new Schedule;
  return *schedule;
}

/// The capture may keep less than the events' times rest on.
nlohmann::json with_content_up_to(std::uint64_t most_bytes, nlohmann::json launch) {
  nlohmann::json kept;
  for (const nlohmann::json& content : launch["contents"]) {
    if (launch["buffers"][content[0].get<std::size_t>()]["bytes"] <= most_bytes) kept.push_back(content);
  }
  launch.erase("contents");
  if (!kept.empty()) launch["contents"] = std::move(kept);
  if (most_bytes == 0) launch.erase("constants");
  return launch;
}

nlohmann::json queue_launch(const Kernel& kernel, const LaunchRecord& launch, bool may_time) {
  const std::uint64_t content_bytes = journal().settings().content_bytes;
  const std::optional<Admission> admission = journal().admit(launch.kernel);
  nlohmann::json whole = to_json(launch);
  const bool is_timed = may_time || (admission && content_bytes > 0);
  whole.update(ask("launch", {{"record", whole}, {"module", kernel.module->number}, {"is_timed", is_timed}}));
  if (admission) journal().add(*admission, with_content_up_to(content_bytes, whole));
  return whole;
}

Transfer copy_rows(const Rows& rows) {
  const nlohmann::json kinds = ask("copy", rows);
  if (kinds[0].is_null() || kinds[1].is_null()) return Transfer::pageable;
  const auto is_on_device = [](MemoryKind kind) { return kind == MemoryKind::device || kind == MemoryKind::managed; };
  return is_on_device(kinds[0]) && is_on_device(kinds[1]) ? Transfer::within_device : Transfer::pinned;
}

struct Perform {
  Timeline& timeline;
  const Order& order;

  void operator()(const Marker&) const {}
  void operator()(const Prefetch&) const {}
  void operator()(const Release& release) const { ask("release", release.address); }
  void operator()(const LibraryCall& call) const { ask("library_call", call.call); }
  void operator()(const Copy& copy) const { timeline.add_transfer(copy_rows(copy.rows), copy.rows.bytes()); }
  void operator()(const KernelLaunch& launch) const {
    timeline.add_launch(queue_launch(*launch.kernel, launch.record, order.may_be_timed), pointer_to(order.stream));
  }
  void operator()(const Fill& fill) const {
    ask("fill", fill.rows);
    timeline.add_transfer(Transfer::fill, fill.rows.bytes());
  }
  void operator()(const HostCall& call) const {
    ask("synchronise");
    call.function();
  }
};

}  // namespace

OperationId schedule(const Operation& operation, const Order& order) {
  auto& [timeline, ends] = the_schedule();
  const std::size_t before = timeline.now();
  std::visit(Perform{timeline, order}, operation);
  if (order.is_in_graph && timeline.now() > before) timeline.follows_in_graph();
  ends.push_back(timeline.now());
  return ends.size() - 1;
}

void wait_for(const OperationIds&) { wait_for_all(); }
void wait_for_all() { ask("synchronise"); }

bool have_ended(const OperationIds&) {
  wait_for_all();
  return true;
}

double microseconds_between(OperationId first, OperationId last) {
  auto& [timeline, ends] = the_schedule();
  return timeline.microseconds_between(ends.at(first), ends.at(last));
}

}  // namespace smsp::record
