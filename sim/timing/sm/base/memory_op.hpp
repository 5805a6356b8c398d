// What the MIO needs to know of an instruction.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "sass/isa/tcgen05.hpp"
#include "timing/sm/base/result_parts.hpp"

namespace smsp {

struct MemoryOp {
  Role role = Role::math;
  bool handled = false;  ///< goes to Mio::issue
  std::uint8_t address_registers = 0;
  std::uint8_t data_registers = 0;  ///< of a wgmma: those of its first operand
  std::uint8_t result_registers = 0;
  std::uint8_t stored_bytes = 0;   ///< by each lane of a store to global memory
  bool matrices = false;           ///< LDSM, whose rows need no gathering
  bool local = false;              ///< its stores write through, and hit in L2
  bool bypasses_l1 = false;        ///< a fence that reaches past the SM; a bulk copy that shares no answer of L2
  bool reduces = false;            ///< a bulk copy
  bool arrives_only = false;       ///< BAR.ARV
  bool after_copies = false;       ///< an arrival that counts when the warp's cp.async have landed
  bool closes_group = false;       ///< a wgmma with gsb0
  std::uint8_t pending = 0;        ///< the groups that a wgmma wait leaves in flight
  std::uint16_t columns = 0;       ///< a wgmma's N
  std::uint16_t copied_bytes = 0;  ///< of a tcgen05.cp
  Tcgen05Form tcgen05;             ///< of an MMA; `on_pair` of a copy too
  std::array<ResultParts, ResultParts::kMost> parts_by_wavefronts{};  ///< from one on; empty if it never waits

  /// Whether L2 has to read the sectors in order to write them, if the store has so many bytes for each on average. The
  /// ragged ends of a misaligned row do not count, nor do whole halves of sectors.
  [[nodiscard]] bool fills_in_part(int bytes_per_sector) const {
    return stored_bytes > 0 && stored_bytes < 16 && bytes_per_sector <= 24;
  }
  /// Whether it waits in the load/store queue, as some reads of special registers do too.
  [[nodiscard]] bool is_queued_access() const { return handled && (goes_to_load_store(role) || role == Role::special); }
};

/// The scoreboard counters that an instruction has raised; -1 for none.
struct Counters {
  int read = -1;
  int write = -1;
};

}  // namespace smsp
