// Blocks run side by side on the bet that none touches what another writes, in which case their order makes no
// difference. Each host thread logs its accesses to global memory, so that the bet can be checked afterwards, and the
// writes undone if it is lost. Reductions wait in the log, and are applied in the order of their blocks.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "exec/compute/memory/global_memory.hpp"
#include "exec/compute/memory/update.hpp"

namespace smsp::exec::computing {

/// What the logs of one round of blocks share.
struct SharedLogState {
  /// What earlier rounds have done to a region. Reads are logged unless it has only been read.
  enum class History : std::uint8_t { untouched, only_read, written };

  explicit SharedLogState(std::size_t regions) : histories(regions), writers(kPieces) {}

  static constexpr std::size_t kPieces = 1 << 15;
  static constexpr std::size_t kPieceBytes = 1 << 10;

  std::vector<History> histories;  ///< by region
  /// For each piece of memory, modulo their number: nobody, the one log that has written there, or several.
  std::vector<std::atomic<std::uint16_t>> writers;
  /// Puts the writes to pieces that have several writers in order.
  alignas(64) std::atomic<std::uint64_t> stamps = 0;
};

class AccessLog {
 public:
  static constexpr std::size_t kWidestReduction = 16;

  /// `number` tells the logs apart, and starts at 1.
  AccessLog(SharedLogState& shared, std::uint16_t number, std::size_t instructions);

  /// Whether `note` needs to hear of this use of the region. It notes that there was one.
  bool wants(const Region& region, Use use) {
    RegionUse& used = regions_[region.index];
    used.is_written |= use != Use::read;
    used.is_read |= use == Use::read;
    return use != Use::read || shared_->histories[region.index] != SharedLogState::History::only_read;
  }
  /// Call this before a write.
  void note(const Region& region, Use use, std::byte* first, std::size_t bytes, std::uint32_t instruction);
  void postpone(std::uint64_t cluster, Update update, std::byte* target, const std::byte* operand, std::size_t bytes);

  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t ranges() const { return ranges_.size(); }

  /// Prepares `settle`, on the log's own thread.
  void sort();

  /// Ends a round. If the blocks were independent it applies their reductions, and otherwise it undoes their writes.
  /// Returns which, and empties the logs.
  static bool settle(std::span<AccessLog* const> logs, bool abandoned);

 private:
  struct Range {
    std::byte* begin = nullptr;
    std::byte* end = nullptr;
    Use use = Use::read;
  };
  struct RegionUse {
    bool is_read = false;
    bool is_written = false;
    Range reduced{.use = Use::reduce};  ///< all that lies between its reductions
  };
  struct OldBytes {
    std::byte* where = nullptr;
    std::uint32_t bytes = 0;
    std::uint32_t offset = 0;  ///< in `old_`
    std::uint64_t stamp = 0;
  };
  struct Reduction {
    std::uint64_t cluster = 0;
    std::byte* target = nullptr;
    std::array<std::byte, kWidestReduction> operand{};
    Update update;
    std::uint8_t bytes = 0;
  };

  void add_range(const Range& range, std::uint32_t instruction);
  void keep_old_bytes(std::byte* first, std::size_t bytes);
  void clear();
  static bool extend_histories(std::span<AccessLog* const> logs);
  static bool have_overlap(std::span<AccessLog* const> logs);
  static void undo(std::span<AccessLog* const> logs);
  static void reduce(std::span<AccessLog* const> logs);

  SharedLogState* shared_;
  std::uint16_t number_;
  std::vector<RegionUse> regions_;
  std::vector<Range> ranges_;
  std::vector<std::uint32_t> latest_;  ///< by instruction: the range that its next access most likely extends
  std::vector<OldBytes> overwritten_;
  std::vector<std::byte> old_;
  std::vector<Reduction> reductions_;
};

}  // namespace smsp::exec::computing
