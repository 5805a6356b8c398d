// Keeps the sampled accesses of a loaded kernel's loops, since sampling them takes far longer than simulating a loop.
#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "timing/lowering/sample_accesses.hpp"

namespace smsp {

/// Threads may share it.
class AccessSamples {
 public:
  /// `kernel` must be the same in every call, and architectures of one name must be the same too.
  const std::map<std::uint64_t, MemoryHint>& of(const Program& kernel, const Program& loop, const Arch& arch) {
    const Key key{arch.name, loop.instructions.front().address, loop.instructions.back().address};
    const std::scoped_lock lock(mutex_);
    if (!hints_.contains(key)) hints_.emplace(key, sample_accesses(kernel, loop, arch));
    return hints_.at(key);
  }

 private:
  using Key = std::tuple<std::string, std::uint64_t, std::uint64_t>;

  std::mutex mutex_;
  std::map<Key, std::map<std::uint64_t, MemoryHint>> hints_;
};

}  // namespace smsp
