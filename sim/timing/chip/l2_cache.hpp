// The tags of L2, for the sampled lines.
//
// A large L2 has two halves. A line has its home in one, and an SM at the other reaches it through a copy in its own.
// So data that one SM uses takes one and a half times its size on average, and data that all use takes twice.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "arch/arch.hpp"

namespace smsp::grid {

/// Device memory is read in pairs of sectors.
constexpr unsigned in_pairs(unsigned sectors) {
  return ((sectors & 0x3) != 0 ? 0x3 : 0) | ((sectors & 0xc) != 0 ? 0xc : 0);
}

class L2Cache {
 public:
  enum class Use : std::uint8_t { read, write, update };

  struct Access {
    std::uint64_t line = 0;
    std::uint8_t sectors = 0;
    std::uint8_t bytes_per_sector = 0;  ///< that a write fills
    std::uint8_t half = 0;              ///< the one that the SM is at
    Use use = Use::read;
    bool fetches_line = false;  ///< a miss brings all four sectors, not only their pairs
    bool evict_first = false;
    bool fills_in_part = false;  ///< a write that takes as long as an update
  };

  /// In sectors.
  struct Cost {
    int device_reads = 0;
    int device_writes = 0;
    int crossings = 0;  ///< that go on to the other half
  };

  explicit L2Cache(const Arch& arch);

  Cost access(const Access& access);
  /// Brings in that many sampled lines which nobody will use again, in place of accesses that were not executed.
  Cost pass_by(std::uint64_t lines, Use use);

  [[nodiscard]] bool has_halves() const { return halves_ > 1; }
  /// What its write-backs since the last call have cost for each sector: up to 2, for sectors that lack their pair.
  double take_cost_of_write_backs();
  /// The sampled lines that it holds at most.
  [[nodiscard]] std::uint64_t capacity() const { return lines_.size(); }

 private:
  struct Line {
    std::uint64_t tag = 0;  ///< the line's number plus one
    std::uint64_t last_use = 0;
    std::uint64_t last_write = 0;
    std::uint8_t present = 0;               ///< a mask of sectors
    bool passed_over = false;               ///< by an eviction, since it is dirty
    std::array<std::uint8_t, 4> written{};  ///< the dirty bytes of each sector

    [[nodiscard]] bool is_dirty() const { return std::bit_cast<std::uint32_t>(written) != 0; }
  };

  [[nodiscard]] int home_of(std::uint64_t line) const;
  std::span<Line> set_of(int half, std::uint64_t line);
  Line& victim_in(std::span<Line> set, Cost& cost);
  Line& find(int half, const Access& access, Cost& cost);
  void outdate_copy(int half, const Access& access);
  static void read_at_home(Line& line, const Access& access, unsigned sectors, Cost& cost);
  void write_back(Line& line, Cost& cost);
  void limit_dirty_lines(std::span<Line> set, Cost& cost);

  int halves_;
  std::size_t ways_;
  int dirty_ways_;
  std::uint64_t stray_percent_;
  std::size_t sets_;  ///< of each half
  std::vector<Line> lines_;
  std::uint64_t uses_ = 0;
  std::uint64_t passed_ = 0;
  std::uint64_t written_sectors_ = 0;
  std::uint64_t written_in_pairs_ = 0;
};

}  // namespace smsp::grid
