#include "stand_in/forward.hpp"

#include "stand_in/gpu.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

int smsp_runtime_result(int result) { return runtime_result(static_cast<CUresult>(result)); }

void smsp_enter_per_thread() { uses_per_thread_stream() = true; }

int smsp_leave_per_thread(int result) {
  uses_per_thread_stream() = false;
  return result;
}
