// The driver's calls on streams and events.
#include "stand_in/streams.hpp"

#include <utility>

#include "stand_in/contexts.hpp"
#include "stand_in/host.hpp"
#include "stand_in/revisions.hpp"

using namespace smsp::record;

namespace {

void require_ended(const OperationIds& operations) { require(have_ended(operations), cudaErrorNotReady); }

}  // namespace

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return driver_api([&] { result(stream) = create_stream(flags, priority); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) { return cuStreamCreateWithPriority(stream, flags, 0); }

/// What it has queued still runs.
CUresult cuStreamDestroy(CUstream stream) {
  return driver_api([&] {
    const std::shared_ptr<Stream> destroyed = shared_at<Stream>(stream);
    forget<Stream>(stream);
    if (destroyed->capture && destroyed->capture->origin == destroyed.get()) abandon_capture(destroyed->capture);
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return driver_api([&] { wait_for(pending_in(stream_at(stream))); });
}

CUresult cuStreamQuery(CUstream stream) {
  return driver_api([&] { require_ended(pending_in(stream_at(stream))); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return driver_api([&] {
    require(flags <= CU_EVENT_WAIT_EXTERNAL);
    wait_for_event(stream_at(stream), event, flags == CU_EVENT_WAIT_EXTERNAL);
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return driver_api([&] { submit(stream_at(stream), host_work(function, data)); });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data, unsigned flags) {
  return driver_api([&] {
    Stream& stream = stream_at(handle);
    require(callback != nullptr && flags == 0);
    if (stream.capture) stream.capture->invalidate(cudaErrorStreamCaptureUnsupported);
    submit(stream, Work(CU_GRAPH_NODE_TYPE_HOST,
                        HostCall{[=] { callback(handle, static_cast<CUresult>(sticky_error().load()), data); }}));
  });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return driver_api([&] { result(priority) = stream_at(stream).priority; });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return driver_api([&] { result(flags) = stream_at(stream).flags; });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return driver_api([&] { result(id) = stream_at(stream).id + 1; });
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice* ordinal) {
  return driver_api([&] {
    stream_at(stream);
    result(ordinal) = 0;
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return driver_api([&] {
    stream_at(stream);
    use_primary_context();
    result(context) = current_context();
  });
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* green) {
  give(green, nullptr);
  return cuStreamGetCtx(stream, context);
}

CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID id, const CUstreamAttrValue* value) {
  return driver_api([&] {
    stream_at(stream).attributes[id] = result(value);
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) stream_at(stream).priority = value->priority;
  });
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID id, CUstreamAttrValue* value) {
  return driver_api([&] {
    result(value) = stream_at(stream).attributes[id];
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) value->priority = stream_at(stream).priority;
  });
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  return driver_api([&] { stream_at(to).attributes = stream_at(from).attributes; });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return driver_api([&] { result(event) = create_event(flags); });
}

CUresult cuEventDestroy(CUevent event) {
  return driver_api([&] { destroy<Event>(event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return driver_api([&] {
    require(flags <= CU_EVENT_RECORD_EXTERNAL);
    record_event(event, stream_at(stream), flags == CU_EVENT_RECORD_EXTERNAL);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) { return cuEventRecordWithFlags(event, stream, 0); }

CUresult cuEventSynchronize(CUevent event) {
  return driver_api([&] { wait_for(pending_in(object_at<Event>(event))); });
}

CUresult cuEventQuery(CUevent event) {
  return driver_api([&] { require_ended(pending_in(object_at<Event>(event))); });
}

/// A GPU may answer that it is not ready. Programs that do not expect that work there by luck, so this one waits.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return driver_api([&] {
    OperationIds both;
    for (CUevent handle : {start, end}) {
      const Event& event = object_at<Event>(handle);
      require(!event.capture, event.capture && event.capture->graph ? cudaErrorCapturedEvent : cudaErrorInvalidValue);
      require(event.is_timed() && event.operation != 0, cudaErrorInvalidResourceHandle);
      both.push_back(event.operation);
    }
    wait_for(both);
    result(milliseconds) = start == end ? 0 : static_cast<float>(microseconds_between(both[0], both[1]) / 1000);
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}
}
