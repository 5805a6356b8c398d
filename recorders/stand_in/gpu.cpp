#include "stand_in/gpu.hpp"

#include "stand_in/launches.hpp"

namespace smsp::record {

void Gpu::submit(cudaStream_t stream, Work work) {
  if (const auto graph = capturing.find(stream); graph != capturing.end()) {
    graph->second->nodes.push_back({std::move(work)});
  } else {
    latest = schedule(work,
                      {.after = latest != 0 ? OperationIds{latest} : OperationIds{}, .may_be_timed = has_timed_events});
  }
}

Work Gpu::launch_of(const void* stub, LaunchRecord shape, void** arguments, cudaStream_t) {
  Kernel& kernel = modules.kernel(stub);
  return KernelLaunch{&kernel, prepare_launch(kernel, std::move(shape), arguments)};
}

Work Gpu::copy_of(const Rows& rows) { return Copy{rows}; }

Work Gpu::copy_of(void* to, const void* from, std::size_t bytes) {
  return copy_of({.to = address_of(to), .from = address_of(from), .width = bytes});
}

Work Gpu::fill_of(const Rows& rows) { return Fill{rows}; }

Gpu& gpu() {
  static auto* const gpu = new Gpu;  // never destroyed, as a program may call CUDA from its own destructors
  return *gpu;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

namespace {

thread_local bool holds_lock = false;

/// One call may be made of others.
class Locked {
 public:
  Locked() : is_outermost_(!std::exchange(holds_lock, true)) {
    if (is_outermost_) gpu().mutex.lock();
  }
  ~Locked() {
    if (!is_outermost_) return;
    holds_lock = false;
    gpu().mutex.unlock();
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  bool is_outermost_;
};

}  // namespace

Unlocked::Unlocked() {
  holds_lock = false;
  gpu().mutex.unlock();
}

Unlocked::~Unlocked() {
  gpu().mutex.lock();
  holds_lock = true;
}

cudaError_t api(const std::function<void()>& body) {
  const Locked locked;
  try {
    body();
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return last_error() = refusal.error;
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

}  // namespace smsp::record
