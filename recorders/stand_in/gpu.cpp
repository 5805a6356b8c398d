#include "stand_in/gpu.hpp"

#include "stand_in/launches.hpp"

namespace smsp::record {

void Gpu::submit(cudaStream_t stream, Work work) {
  if (const auto graph = capturing.find(stream); graph != capturing.end()) {
    graph->second->nodes.push_back({std::move(work)});
  } else {
    work();
  }
}

Work Gpu::launch_of(const void* stub, LaunchRecord shape, void** arguments, cudaStream_t stream) {
  Kernel& kernel = modules.kernel(stub);
  return [this, &kernel, stream, launch = prepare_launch(kernel, std::move(shape), arguments)] {
    timeline.add_launch(queue_launch(kernel, launch, has_timed_events), stream);
  };
}

Work Gpu::copy_of(const Rows& rows) {
  return [rows, this] { timeline.add_transfer(copy_rows(rows), rows.width * rows.height); };
}

Work Gpu::copy_of(void* to, const void* from, std::size_t bytes) {
  return copy_of({.to = address_of(to), .from = address_of(from), .width = bytes});
}

Work Gpu::fill_of(const Rows& rows) {
  return [rows, this] {
    ask("fill", rows);
    timeline.add_transfer(Transfer::fill, rows.width * rows.height);
  };
}

Gpu& gpu() {
  static auto* const gpu = new Gpu;  // never destroyed, as a program may call CUDA from its own destructors
  return *gpu;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t api(const std::function<void()>& body) {
  const std::scoped_lock lock(gpu().mutex);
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
