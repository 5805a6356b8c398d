#include "study/metrics/overreach.hpp"

#include "exec/launch/access.hpp"

namespace smsp {

const Instruction* access_beyond_buffer(const grid::Grid& grid) {
  const exec::Buffers& buffers = grid.launch->timing_plan().buffers;
  for (const grid::Requests& stretch : grid.requests) {
    for (const grid::Window* window : {&stretch.first, &stretch.steady, &stretch.last}) {
      for (const grid::L2Request& request : window->requests) {
        const std::uint64_t address = request.access.line * exec::kLineBytes;
        const Buffer* const buffer = buffers.around(address);
        if (buffer != nullptr && buffer->bytes && address >= buffer->address + *buffer->bytes)
          return &grid.launch->kernel().program.instructions[request.instruction];
      }
    }
  }
  return nullptr;
}

}  // namespace smsp
