#include "stand_in/gpu.hpp"

#include <mutex>
#include <utility>

#include "stand_in/contexts.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/time/clock.hpp"

namespace smsp::record {
namespace {

struct ApiLock : std::mutex {};

thread_local bool holds_lock = false;

void lock() {
  program_clock::pause();
  lasting<ApiLock>().lock();
  holds_lock = true;
}

void unlock() {
  holds_lock = false;
  lasting<ApiLock>().unlock();
  program_clock::resume();
}

/// One call may be made of others.
class Locked {
 public:
  Locked() : is_outermost_(!holds_lock) {
    if (is_outermost_) lock();
  }
  ~Locked() {
    if (is_outermost_) unlock();
  }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;

 private:
  bool is_outermost_;
};

}  // namespace

Unlocked::Unlocked() { unlock(); }
Unlocked::~Unlocked() { lock(); }

CUresult driver_api(const std::function<void()>& body) {
  const Locked locked;
  try {
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal& refusal) {
    return static_cast<CUresult>(refusal.error);
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

cudaError_t api(const std::function<void()>& body) { return runtime_result(driver_api(body)); }

cudaError_t runtime_result(CUresult result) {
  use_primary_context();
  const auto error = static_cast<cudaError_t>(result);
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error() = error;
  return error;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

}  // namespace smsp::record
