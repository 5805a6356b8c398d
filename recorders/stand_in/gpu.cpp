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
    timeline.add_launch(execute_launch(kernel, launch, memory), stream);
  };
}

Transfer Gpu::transfer_between(const void* to, const void* from) const {
  const Allocation* target = memory.find(address_of(to));
  const Allocation* source = memory.find(address_of(from));
  if (target == nullptr || source == nullptr) return Transfer::pageable;
  const auto is_on_device = [](const Allocation* side) {
    return side->kind == MemoryKind::device || side->kind == MemoryKind::managed;
  };
  return is_on_device(target) && is_on_device(source) ? Transfer::within_device : Transfer::pinned;
}

Work Gpu::copy_of(void* to, const void* from, std::size_t bytes) {
  return [=, this] {
    memory.copy(address_of(to), address_of(from), bytes);
    timeline.add_transfer(transfer_between(to, from), bytes);
  };
}

Work Gpu::fill_of(void* to, int value, std::size_t bytes) {
  return [=, this] {
    memory.fill(address_of(to), static_cast<std::uint8_t>(value), bytes);
    timeline.add_transfer(Transfer::fill, bytes);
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
