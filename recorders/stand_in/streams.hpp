// Streams and events, and the capture of streams into graphs. Each function throws a Refusal as CUDA would.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "stand_in/graphs.hpp"

namespace smsp::record {

struct Stream;

struct Capture {
  std::uint64_t id = 0;
  std::shared_ptr<Graph> graph;  ///< null once it has ended
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  const Stream* origin = nullptr;
  std::thread::id thread;
  std::uint64_t first_node = 0;  ///< the graph had those with a lower id before
  bool owns_graph = false;       ///< the program did not make it
  bool is_invalidated = false;

  /// Turns a call down, and with it the whole capture.
  [[noreturn]] void invalidate(cudaError_t error) {
    is_invalidated = true;
    throw Refusal{error};
  }
};

struct Stream {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  std::uint64_t id = 0;
  unsigned flags = 0;
  int priority = 0;
  LaunchAttributes attributes;
  OperationId latest = 0;
  std::shared_ptr<Capture> capture;
  Nodes latest_nodes;                        ///< which the next that is captured waits for
  std::vector<CUgraphEdgeData> plain_edges;  ///< from the latest nodes, for a program that asks

  void also_wait_for(const Nodes& nodes);
  [[nodiscard]] bool is_legacy() const { return id == 0; }
  [[nodiscard]] bool is_blocking() const { return (flags & CU_STREAM_NON_BLOCKING) == 0; }
};

struct Event {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  unsigned flags = 0;
  OperationId operation = 0;         ///< 0 until it is recorded
  std::shared_ptr<Capture> capture;  ///< if it was last recorded in one
  Nodes nodes;                       ///< that it stands for there

  [[nodiscard]] bool is_timed() const { return (flags & CU_EVENT_DISABLE_TIMING) == 0; }
};

/// Less is more urgent.
inline constexpr int kGreatestPriority = -5;

Handle create_stream(unsigned flags, int priority);
Handle create_event(unsigned flags);
/// It also takes the handles of the default streams.
Stream& stream_at(CUstream handle);
/// While this is set, the null stream is the calling thread's own and not the legacy one.
bool& uses_per_thread_stream();

/// Queues the work, or adds it to the graph that the stream is being captured for.
void submit(Stream& stream, Work work, OperationId also_after = 0);
/// For a call that returns only when its work is done.
void submit_and_wait(Stream& stream, Work work);
/// A copy or a memset of nothing is left out. Those of the second kind wait unless all their memory is the device's.
void submit_transfer(CUstream stream, Work work);
void transfer_now(Work work);

void record_event(CUevent event, Stream& stream, bool is_external);
void wait_for_event(Stream& stream, CUevent event, bool is_external);
/// What to wait for, in order to wait for the stream or the event.
OperationIds pending_in(Stream& stream);
OperationIds pending_in(const Event& event);
void synchronise_device();

void begin_capture(Stream& stream, std::shared_ptr<Graph> graph, Nodes after, CUstreamCaptureMode mode);
std::shared_ptr<Graph> end_capture(Stream& stream);
void abandon_capture(const std::shared_ptr<Capture>& capture);
CUstreamCaptureStatus capture_status(const Stream& stream);
CUstreamCaptureMode& capture_mode_of_thread();
/// For a call whose effect no graph could repeat, such as an allocation.
void refuse_during_capture();

}  // namespace smsp::record
