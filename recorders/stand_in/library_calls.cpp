#include "stand_in/library_calls.hpp"

#include "stand_in/gpu.hpp"

using namespace smsp::record;

int smsp_queue_library_call(CUstream_st* stream, const char* json) {
  return api([&] { gpu().submit(stream, LibraryCall{nlohmann::json::parse(json)}); });
}

void smsp_tell(const char* sentence) {
  api([&] { tell_once(sentence); });
}

void smsp_stop(const char* reason) { stop(reason); }
