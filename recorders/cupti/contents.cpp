#include "cupti/contents.hpp"

#include <sys/mman.h>

#include <system_error>

namespace smsp::record {
namespace {

thread_local bool is_in_copy = false;

}  // namespace

bool Staging::is_copying() { return is_in_copy; }

std::optional<Snapshot> Staging::copy(const Buffer& buffer, CUstream stream) {
  std::optional<Snapshot> snapshot;
  while (!(snapshot = take(buffer.bytes))) add_chunk(buffer.bytes);
  const auto destination = reinterpret_cast<CUdeviceptr>(snapshot->bytes.data());
  is_in_copy = true;
  const CUresult result = driver_.cuMemcpyAsync(destination, buffer.address, buffer.bytes, stream);
  is_in_copy = false;
  return result == CUDA_SUCCESS ? snapshot : std::nullopt;
}

std::uint64_t Staging::bytes_in_use() {
  const std::scoped_lock lock(mutex_);
  std::uint64_t bytes = 0;
  for (const auto& chunk : chunks_) bytes += chunk.use_count() > 1 ? chunk->used : 0;
  return bytes;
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
