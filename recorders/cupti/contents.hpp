// Copies out the content of a launch's buffers.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "common/launch.hpp"
#include "cupti/libraries.hpp"

namespace smsp::record {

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

  /// Whether this thread is in such a copy, which is not one of the program's.
  static bool is_copying();

  /// The bytes of the snapshots that are still waiting for their kernels.
  std::uint64_t bytes_in_use();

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
