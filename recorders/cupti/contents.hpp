// Finds the buffers that a launch points to, and copies out the small ones.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "common/launch.hpp"
#include "cupti/libraries.hpp"

namespace smsp::record {

struct FoundBuffer {
  Buffer buffer;
  bool small = false;  ///< its content is wanted
};

/// An allocation of at most `content_bytes` is one small buffer. PyTorch deals small tensors out of pools of 2 MiB,
/// which the driver sees as one allocation, so in an allocation of that size each pointer starts a small buffer.
std::vector<FoundBuffer> find_buffers(const Driver& driver, std::string_view parameters, std::uint64_t content_bytes);

/// Page-locked memory that a copy is on its way to. It is reused when no snapshot holds it.
struct Snapshot {
  std::shared_ptr<const void> owner;
  std::string_view bytes;  ///< good once a later kernel of the stream has ended
};

/// Copies in the launch's own stream. The copy sees what earlier work wrote, the host never waits for the GPU, and the
/// kernel starts only when the copy is over.
class Staging {
 public:
  explicit Staging(const Driver& driver) : driver_(driver) {}

  /// Nothing if the driver refuses.
  std::optional<Snapshot> copy(const Buffer& buffer, CUstream stream);

 private:
  struct Chunk {
    char* start = nullptr;
    std::size_t bytes = 0;
    std::size_t used = 0;
  };

  std::optional<Snapshot> take(std::size_t bytes);
  void add_chunk(std::size_t bytes);

  const Driver& driver_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Chunk>> chunks_;
};

}  // namespace smsp::record
