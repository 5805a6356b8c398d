// The driver's calls that capture streams into graphs.
#include <utility>

#include "stand_in/gpu.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

extern "C" {

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return driver_api([&] { begin_capture(stream_at(stream), std::make_shared<Graph>(), {}, mode); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData*,
                                     size_t count, CUstreamCaptureMode mode) {
  return driver_api([&] {
    begin_capture(stream_at(stream), shared_at<Graph>(graph), object_at<Graph>(graph).nodes_at(after, count), mode);
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return driver_api([&] {
    give(graph, nullptr);
    const Handle captured = keep(end_capture(stream_at(stream)));
    give(graph, captured);
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return driver_api([&] { result(status) = capture_status(stream_at(stream)); });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** after, const CUgraphEdgeData** edges, size_t* count) {
  return driver_api([&] {
    Stream& stream = stream_at(handle);
    result(status) = capture_status(stream);
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
    stream.plain_edges.resize(stream.latest_nodes.size());
    give(id, stream.capture->id);
    give(graph, Handle{stream.capture->graph.get()});
    give(after, reinterpret_cast<const CUgraphNode*>(stream.latest_nodes.data()));
    give(edges, stream.plain_edges.data());
    give(count, stream.latest_nodes.size());
  });
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                                   const CUgraphNode** after, size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, after, nullptr, count);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* after, size_t count, unsigned flags) {
  return driver_api([&] {
    Stream& stream = stream_at(handle);
    require(stream.capture != nullptr, cudaErrorIllegalState);
    const Nodes nodes = stream.capture->graph->nodes_at(after, count);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) stream.latest_nodes.clear();
    stream.also_wait_for(nodes);
  });
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode* after, const CUgraphEdgeData*, size_t count,
                                              unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, after, count, flags);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return driver_api([&] {
    require(result(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
    std::swap(*mode, capture_mode_of_thread());
  });
}
}
