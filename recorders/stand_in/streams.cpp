#include "stand_in/streams.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace smsp::record {
namespace {

struct Streams {
  Stream legacy;
  std::uint64_t made = 0;
  std::uint64_t captures_made = 0;
  /// The latest operation of each blocking stream that the legacy stream has yet to wait for, by the stream's id.
  std::map<std::uint64_t, OperationId> unawaited;
  std::set<std::shared_ptr<Capture>> captures;
};

Stream& stream_of_thread() {
  thread_local const void* handle = nullptr;
  if (!live<Stream>().contains(handle)) handle = create_stream(CU_STREAM_DEFAULT, 0).object;
  return object_at<Stream>(handle);
}

/// The capture, if any, that the legacy stream would have to wait for.
Capture* blocking_capture() {
  if (lasting<Streams>().captures.empty()) return nullptr;
  for (const auto& [handle, stream] : live<Stream>()) {
    if (stream->capture && stream->is_blocking()) return stream->capture.get();
  }
  return nullptr;
}

void check_usable(const Stream& stream) {
  if (Capture* capture = stream.is_legacy() ? blocking_capture() : nullptr)
    capture->invalidate(cudaErrorStreamCaptureImplicit);
  require(!stream.capture || !stream.capture->is_invalidated, cudaErrorStreamCaptureInvalidated);
}

/// The legacy stream and the blocking streams wait for each other.
OperationIds awaited_by(const Stream& stream) {
  const Streams& streams = lasting<Streams>();
  OperationIds after;
  if (stream.latest != 0) after.push_back(stream.latest);
  if (stream.is_legacy()) {
    for (const auto& [id, latest] : streams.unawaited) after.push_back(latest);
  } else if (stream.is_blocking() && streams.legacy.latest > stream.latest) {
    after.push_back(streams.legacy.latest);
  }
  return after;
}

const Rows& rows_of(const Work& transfer) {
  const auto* copy = std::get_if<Copy>(&transfer.operation);
  return copy != nullptr ? copy->rows : std::get<Fill>(transfer.operation).rows;
}

/// Every branch must have come back to the stream in which the capture began.
bool has_joined(const Graph& graph, const Nodes& latest, std::uint64_t first_node) {
  return std::ranges::all_of(
      graph.leaves(), [&](const Node* leaf) { return leaf->id < first_node || std::ranges::count(latest, leaf) > 0; });
}

}  // namespace

void Stream::also_wait_for(const Nodes& nodes) {
  for (Node* node : nodes) {
    if (std::ranges::count(latest_nodes, node) == 0) latest_nodes.push_back(node);
  }
}

Handle create_stream(unsigned flags, int priority) {
  require(flags <= CU_STREAM_NON_BLOCKING);
  return keep_new(Stream{++lasting<Streams>().made, flags, std::clamp(priority, kGreatestPriority, 0)});
}

Handle create_event(unsigned flags) {
  const bool is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
  require(flags < 2 * CU_EVENT_INTERPROCESS && (!is_timed || (flags & CU_EVENT_INTERPROCESS) == 0));
  return keep_new(Event{flags});
}

bool& uses_per_thread_stream() {
  thread_local bool is_set = false;
  return is_set;
}

Stream& stream_at(CUstream handle) {
  if (handle == nullptr) handle = uses_per_thread_stream() ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (handle == CU_STREAM_LEGACY) return lasting<Streams>().legacy;
  return handle == CU_STREAM_PER_THREAD ? stream_of_thread() : object_at<Stream>(handle);
}

void submit(Stream& stream, Work work, OperationId also_after) {
  check_usable(stream);
  if (stream.capture) {
    stream.latest_nodes = {&stream.capture->graph->add(std::move(work), stream.latest_nodes)};
    return;
  }
  Streams& streams = lasting<Streams>();
  Order order{stream.id, stream.priority, awaited_by(stream)};
  if (also_after > 0 && std::ranges::count(order.after, also_after) == 0) order.after.push_back(also_after);
  stream.latest = perform(work, std::move(order));
  if (stream.is_legacy()) {
    streams.unawaited.clear();
  } else if (stream.is_blocking()) {
    streams.unawaited[stream.id] = stream.latest;
  }
}

void submit_and_wait(Stream& stream, Work work) {
  if (stream.capture) stream.capture->invalidate(cudaErrorStreamCaptureUnsupported);
  submit(stream, std::move(work));
  wait_for({stream.latest});
}

void submit_transfer(CUstream stream, Work work) {
  if (rows_of(work).bytes() > 0) submit(stream_at(stream), std::move(work));
}

void transfer_now(Work work) {
  const Rows& rows = rows_of(work);
  if (rows.bytes() == 0) return;
  if (is_of_kind(rows.to, MemoryKind::device) && (rows.from == 0 || is_of_kind(rows.from, MemoryKind::device))) {
    submit(stream_at(nullptr), std::move(work));
  } else {
    submit_and_wait(stream_at(nullptr), std::move(work));
  }
}

void record_event(CUevent event, Stream& stream, bool is_external) {
  Event& recorded = object_at<Event>(event);
  require(stream.capture || !is_external, cudaErrorIllegalState);
  if (!stream.capture || is_external) return submit(stream, event_work(CU_GRAPH_NODE_TYPE_EVENT_RECORD, event));
  check_usable(stream);
  recorded.capture = stream.capture;
  recorded.nodes = stream.latest_nodes;
}

/// A stream that waits for an event of a capture joins that capture.
void wait_for_event(Stream& stream, CUevent event, bool is_external) {
  const Event& awaited = object_at<Event>(event);
  check_usable(stream);
  require(stream.capture || !is_external, cudaErrorIllegalState);
  if (is_external || (!stream.capture && !awaited.capture)) {
    if (is_external || awaited.operation != 0) submit(stream, event_work(CU_GRAPH_NODE_TYPE_WAIT_EVENT, event));
    return;
  }
  if (!awaited.capture) {
    if (awaited.operation != 0) stream.capture->invalidate(cudaErrorStreamCaptureIsolation);
    return;
  }
  require(awaited.capture->graph != nullptr);
  if (stream.is_legacy()) awaited.capture->invalidate(cudaErrorStreamCaptureImplicit);
  if (stream.capture && stream.capture != awaited.capture) {
    awaited.capture->is_invalidated = true;
    stream.capture->invalidate(cudaErrorStreamCaptureMerge);
  }
  stream.capture = awaited.capture;
  stream.also_wait_for(awaited.nodes);
}

OperationIds pending_in(Stream& stream) {
  if (stream.capture) stream.capture->invalidate(cudaErrorStreamCaptureUnsupported);
  check_usable(stream);
  refuse_during_capture();
  return stream.is_legacy() ? awaited_by(stream) : stream.latest != 0 ? OperationIds{stream.latest} : OperationIds{};
}

OperationIds pending_in(const Event& event) {
  if (event.capture) {
    require(event.capture->graph != nullptr);
    event.capture->invalidate(cudaErrorCapturedEvent);
  }
  refuse_during_capture();
  return event.operation != 0 ? OperationIds{event.operation} : OperationIds{};
}

void synchronise_device() {
  const auto& captures = lasting<Streams>().captures;
  for (const std::shared_ptr<Capture>& capture : captures) capture->is_invalidated = true;
  require(captures.empty(), cudaErrorStreamCaptureUnsupported);
  wait_for_all();
}

void begin_capture(Stream& stream, std::shared_ptr<Graph> graph, Nodes after, CUstreamCaptureMode mode) {
  require(mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(!stream.is_legacy(), cudaErrorStreamCaptureUnsupported);
  require(!stream.capture, cudaErrorIllegalState);
  Streams& streams = lasting<Streams>();
  const std::uint64_t first_node = graph->nodes.empty() ? 0 : graph->nodes.back()->id + 1;
  const bool owns_graph = !live<Graph>().contains(graph.get());
  keep(graph);
  stream.capture = std::make_shared<Capture>(Capture{++streams.captures_made, std::move(graph), mode, &stream,
                                                     std::this_thread::get_id(), first_node, owns_graph});
  stream.latest_nodes = std::move(after);
  streams.captures.insert(stream.capture);
}

void abandon_capture(const std::shared_ptr<Capture>& capture) {
  if (capture->owns_graph) forget<Graph>(capture->graph.get());
  capture->graph = nullptr;
  lasting<Streams>().captures.erase(capture);
  for (const auto& [handle, stream] : live<Stream>()) {
    if (stream->capture != capture) continue;
    stream->capture = nullptr;
    stream->latest_nodes.clear();
  }
}

std::shared_ptr<Graph> end_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, cudaErrorIllegalState);
  if (capture->origin != &stream) capture->invalidate(cudaErrorStreamCaptureUnmatched);
  const bool is_of_thread =
      capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == std::this_thread::get_id();
  const bool is_whole = has_joined(*capture->graph, stream.latest_nodes, capture->first_node);
  std::shared_ptr<Graph> graph = capture->graph;
  abandon_capture(capture);
  require(is_of_thread, cudaErrorStreamCaptureWrongThread);
  require(!capture->is_invalidated, cudaErrorStreamCaptureInvalidated);
  require(is_whole, cudaErrorStreamCaptureUnjoined);
  return graph;
}

CUstreamCaptureStatus capture_status(const Stream& stream) {
  require(!stream.is_legacy() || blocking_capture() == nullptr, cudaErrorStreamCaptureImplicit);
  if (!stream.capture) return CU_STREAM_CAPTURE_STATUS_NONE;
  return stream.capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

CUstreamCaptureMode& capture_mode_of_thread() {
  thread_local CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  return mode;
}

void refuse_during_capture() {
  const CUstreamCaptureMode own = capture_mode_of_thread();
  if (own == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const std::shared_ptr<Capture>& capture : lasting<Streams>().captures) {
    const bool forbids = capture->thread == std::this_thread::get_id()
                             ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                             : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && own == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (forbids) capture->invalidate(cudaErrorStreamCaptureUnsupported);
  }
}

}  // namespace smsp::record
