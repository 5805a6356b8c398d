// Takes known data along where cp.async or TMA copies it to shared memory, as a pipelined kernel does with its indices.
#pragma once

#include "exec/launch/plan.hpp"
#include "exec/launch/tensor_box.hpp"
#include "exec/values/followed_memory.hpp"

namespace smsp::exec {

constexpr std::uint64_t in_shared_window(Word rank, Word offset) {
  return start_of(kSharedRegion) | rank << kWindowBits | offset;
}

struct TensorBox {
  TensorMap map;
  Coordinates first{};
  std::uint32_t offsets = 0;  ///< of an im2col copy
};

/// One copy instruction. The data arrives at once, which a kernel that waits for its copies cannot tell.
class Carrier {
 public:
  Carrier(FollowedMemory& memory, std::uint32_t instruction) : memory_(memory), instruction_(instruction) {}

  /// With `is_partial`, the low bits of each source's address say how many bytes at the end are zeros.
  void copy_by_lanes(const SideEffect& effect, const Registers& registers, LaneMask lanes, bool is_partial) const;

  /// `to` is a generic address in shared memory.
  void copy_bytes(std::uint64_t to, std::uint64_t from, Word bytes) const;
  /// Leaves alone a box whose elements change their form on the way.
  void copy_box(std::uint64_t to, const TensorBox& box) const;

 private:
  void copy_word(std::uint64_t to, std::uint64_t from) const;

  FollowedMemory& memory_;
  std::uint32_t instruction_;
};

}  // namespace smsp::exec
