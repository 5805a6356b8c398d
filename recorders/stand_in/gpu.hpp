// The frame in which each call of the CUDA API runs. The runtime's and the driver's errors have the same numbers.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <functional>

#include "stand_in/refusal.hpp"

namespace smsp::record {

/// Runs the body of one of the driver's calls, one thread at a time. A call may be made of others.
CUresult driver_api(const std::function<void()>& body);

/// The same for one of the runtime's.
cudaError_t api(const std::function<void()>& body);

/// Makes the driver's result that of one of the runtime's calls, which cudaGetLastError then knows.
cudaError_t runtime_result(CUresult result);

/// What cudaGetLastError returns on this thread.
cudaError_t& last_error();

/// For a call within the body of another.
inline void checked(CUresult result) { require(result == CUDA_SUCCESS, static_cast<cudaError_t>(result)); }

/// Lets other threads make calls while the body of this one waits.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

}  // namespace smsp::record
