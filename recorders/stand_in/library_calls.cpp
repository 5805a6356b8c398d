#include "stand_in/library_calls.hpp"

#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

/// On a GPU the call would launch a kernel, so that is its type in a graph.
int smsp_queue_library_call(CUstream_st* stream, const char* json) {
  return driver_api(
      [&] { submit(stream_at(stream), Work(CU_GRAPH_NODE_TYPE_KERNEL, LibraryCall{nlohmann::json::parse(json)})); });
}

void smsp_tell(const char* sentence) {
  driver_api([&] { tell_once(sentence); });
}

void smsp_stop(const char* reason) { stop(reason); }
