// All the state of the GPU that is not there, and the frame in which each call of the CUDA API runs.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/refusal.hpp"
#include "stand_in/schedule.hpp"

namespace smsp::record {

using Work = Operation;

/// A node is added after those that it depends on, so the order of adding is one in which they can run.
struct Graph {
  struct Node {
    Work work;
    const Node* original = nullptr;  ///< in an executable graph
  };
  std::list<Node> nodes;
};

struct Gpu {
  /// Does the work now, unless the stream is being captured into a graph.
  void submit(cudaStream_t stream, Work work);
  Work launch_of(const void* stub, LaunchRecord shape, void** arguments, cudaStream_t stream);
  Work copy_of(const Rows& rows);
  Work copy_of(void* to, const void* from, std::size_t bytes);
  Work fill_of(const Rows& rows);

  std::mutex mutex;
  Modules modules;
  OperationId latest = 0;
  bool has_timed_events = false;
  std::map<cudaStream_t, Graph*> capturing;
};

Gpu& gpu();

/// What cudaGetLastError returns on this thread.
cudaError_t& last_error();

/// Runs the body of a call, one thread at a time.
cudaError_t api(const std::function<void()>& body);

/// Lets other threads make calls while the body of this one waits.
class Unlocked {
 public:
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

/// After a call that returns only when its work is done.
inline cudaError_t waited(cudaError_t error) { return error == cudaSuccess ? cudaDeviceSynchronize() : error; }

}  // namespace smsp::record
