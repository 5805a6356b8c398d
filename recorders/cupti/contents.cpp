#include "cupti/contents.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <system_error>

namespace smsp::record {

std::vector<FoundBuffer> find_buffers(const Driver& driver, std::string_view parameters, std::uint64_t content_bytes) {
  constexpr std::uint64_t kPoolBytes = 2 << 20;
  const std::vector<std::uint64_t> pointers = possible_pointers(parameters);
  std::vector<FoundBuffer> found;
  for (std::size_t index = 0; index < pointers.size(); ++index) {
    const std::uint64_t pointer = pointers[index];
    if (!found.empty() && pointer < found.back().buffer.address + found.back().buffer.bytes) continue;
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    if (driver.cuMemGetAddressRange(&start, &bytes, pointer) != CUDA_SUCCESS) continue;
    if (bytes <= content_bytes || bytes != kPoolBytes || content_bytes == 0) {
      found.push_back({{start, bytes}, bytes <= content_bytes});
      continue;
    }
    std::uint64_t end = start + bytes;
    if (index + 1 < pointers.size()) end = std::min(end, pointers[index + 1]);
    const std::uint64_t kept = std::min(end - pointer, content_bytes);
    found.push_back({{pointer, kept}, true});
    if (pointer + kept < end) found.push_back({{pointer + kept, end - pointer - kept}, false});
  }
  return found;
}

std::optional<Snapshot> Staging::copy(const Buffer& buffer, CUstream stream) {
  std::optional<Snapshot> snapshot;
  while (!(snapshot = take(buffer.bytes))) add_chunk(buffer.bytes);
  const auto destination = reinterpret_cast<CUdeviceptr>(snapshot->bytes.data());
  if (driver_.cuMemcpyAsync(destination, buffer.address, buffer.bytes, stream) != CUDA_SUCCESS) return std::nullopt;
  return snapshot;
}

std::optional<Snapshot> Staging::take(std::size_t bytes) {
  constexpr std::size_t kAlignment = 256;
  const std::scoped_lock lock(mutex_);
  for (const auto& chunk : chunks_) {
    if (chunk.use_count() == 1) chunk->used = 0;
    if (chunk->used + bytes > chunk->bytes) continue;
    const Snapshot snapshot{chunk, {chunk->start + chunk->used, bytes}};
    chunk->used += (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return snapshot;
  }
  return std::nullopt;
}

/// The memory is the recorder's own and not the driver's, so that it outlives the context.
void Staging::add_chunk(std::size_t bytes) {
  constexpr std::size_t kUnit = 8 << 20;
  bytes = (bytes / kUnit + 1) * kUnit;
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "memory for the buffers' contents");
  driver_.cuMemHostRegister(start, bytes, CU_MEMHOSTREGISTER_PORTABLE);
  const std::scoped_lock lock(mutex_);
  chunks_.push_back(std::make_shared<Chunk>(Chunk{static_cast<char*>(start), bytes}));
}

}  // namespace smsp::record
