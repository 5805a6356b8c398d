#include "cupti/streams.hpp"

#include <utility>

namespace smsp::record {

bool Streams::runs_now(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return driver_.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_NONE;
}

Streams::Name Streams::name_of(CUstream stream) const {
  CUcontext context = nullptr;
  driver_.cuStreamGetCtx(stream, &context);
  return {context, stream == nullptr ? CU_STREAM_LEGACY : stream,
          stream == CU_STREAM_PER_THREAD ? std::this_thread::get_id() : std::thread::id()};
}

bool Streams::is_blocking(CUstream stream) const {
  unsigned flags = CU_STREAM_DEFAULT;
  driver_.cuStreamGetFlags(stream, &flags);
  return (flags & CU_STREAM_NON_BLOCKING) == 0;
}

/// The legacy stream and the blocking streams wait for each other.
Order Streams::order_in(const Name& name, bool is_blocking) {
  const auto is_legacy = [](const Name& each) { return std::get<CUstream>(each) == CU_STREAM_LEGACY; };
  const auto [place, is_new] = streams_.try_emplace(name);
  Stream& own = place->second;
  if (is_new && !is_legacy(name)) own.number = streams_.size();
  own.is_blocking = is_blocking;
  Order order{.stream = own.number, .after = {own.latest}};
  for (const auto& [other_name, other] : streams_) {
    const bool is_tied = std::get<CUcontext>(other_name) == std::get<CUcontext>(name) && is_blocking &&
                         other.is_blocking && is_legacy(other_name) != is_legacy(name);
    if (is_tied && other.latest > own.latest) order.after.push_back(other.latest);
  }
  return order;
}

OperationId Streams::mark(const Order& order) {
  waits_.add(++last_id_, order, std::nullopt);
  return last_id_;
}

void Streams::note_wait(OperationId operation) {
  waits_.note_wait({operation});
  gaps_.note_wait(host_time_.passed());
}

void Streams::add_keys_of_host(const HostGap& gap, nlohmann::json& keys) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const bool has_new_waits = std::exchange(told_waits_, waits_.waited_for()) != told_waits_;
  // With --kernel the host's time would lack that for all the launches that are left out.
  if (!std::exchange(has_entry_, true) || !journal_.settings().kernels.empty()) return;
  keys["host_microseconds"] = Microseconds(gap.whole).count();
  if (gap.is_undisturbed) keys["host_undisturbed"] = true;
  if (!gap.since_wait || !has_new_waits || told_waits_.empty()) return;
  keys["host_waits"] = told_waits_;
  keys["microseconds_since_host_waits"] = Microseconds(*gap.since_wait).count();
}

void Streams::start_range() {
  const std::scoped_lock lock(mutex_);
  has_entry_ = false;
}

std::vector<nlohmann::json> Streams::queue(CUstream stream, std::span<const Step> steps) {
  const Name name = name_of(stream);
  const bool blocks = is_blocking(stream);
  const std::scoped_lock lock(mutex_);
  const Order of_call = order_in(name, blocks);
  const OperationId start = mark(of_call);
  std::vector<nlohmann::json> keys;
  std::set<OperationId> leaves = {start};
  HostGap gap = gaps_.note_call(steps, host_time_.passed());
  for (const Step& step : steps) {
    Order order{.stream = of_call.stream, .is_in_graph = step.node != nullptr};
    for (const std::size_t earlier : step.after) order.after.push_back(start + 1 + earlier);
    if (order.after.empty()) order.after = {start};
    keys.push_back(waits_.add(++last_id_, order, step.admission ? std::optional(journal_.next_id()) : std::nullopt));
    // The later nodes of a graph have no call of their own.
    if (step.admission) add_keys_of_host(std::exchange(gap, {}), keys.back());
    for (const OperationId earlier : order.after) leaves.erase(earlier);
    leaves.insert(last_id_);
  }
  streams_[name].latest = mark({.stream = of_call.stream, .after = {leaves.begin(), leaves.end()}});
  return keys;
}

void Streams::record(CUevent event, CUstream stream) {
  if (!runs_now(stream)) return;
  const Name name = name_of(stream);
  const bool blocks = is_blocking(stream);
  const std::scoped_lock lock(mutex_);
  events_[event] = streams_[name].latest = mark(order_in(name, blocks));
}

void Streams::wait(CUstream stream, CUevent event) {
  if (!runs_now(stream)) return;
  const Name name = name_of(stream);
  const bool blocks = is_blocking(stream);
  const std::scoped_lock lock(mutex_);
  Order order = order_in(name, blocks);
  order.after.push_back(events_[event]);
  streams_[name].latest = mark(order);
}

void Streams::has_ended(CUstream stream) {
  const Name name = name_of(stream);
  const std::scoped_lock lock(mutex_);
  if (const auto known = streams_.find(name); known != streams_.end()) note_wait(known->second.latest);
}

void Streams::has_ended(CUevent event) {
  const std::scoped_lock lock(mutex_);
  note_wait(events_[event]);
}

void Streams::all_have_ended() {
  CUcontext context = std::get<CUcontext>(name_of(nullptr));
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, stream] : streams_) {
    if (std::get<CUcontext>(name) == context) note_wait(stream.latest);
  }
}

}  // namespace smsp::record
