// What the memory side's units have in common: the warps that they serve, and the list of things to come.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/description.hpp"
#include "model/memory/calendar.hpp"

namespace smsp::memory {

inline constexpr int kNoCounter = -1;

struct Resident {
  int block = 0;
  int index = 0;  ///< within its block
  int sub_partition = 0;
  int job = 0;
  int unfinished = 0;  ///< events and queue entries that name it
  bool running = false;
};

struct Event {
  enum class Kind : std::uint8_t {
    counter,
    result,  ///< `value` is the counter, and `extra` the ResultParts
    unheld,
    operands_read,
    entry_freed,  ///< `value` is the read counter; with `extra`, nobody knew when the queue would open
    arrival_seen,
    product_started,  ///< `value` is its cycles, and `extra` its wavefronts
    product_left_queue,
    group_ended,
  };

  Cycle time = 0;
  Kind kind = Kind::counter;
  std::uint8_t warp = 0;
  int value = 0;
  std::uint32_t extra = 0;
};

class Agenda {
 public:
  Agenda(int warp_slots, int block_slots) : warps(warp_slots), barriers_passed(block_slots) {}

  void add(Cycle time, Event::Kind kind, int warp, int value = 0, std::uint32_t extra = 0) {
    ++warps[warp].unfinished;
    const auto head = static_cast<std::uint32_t>(static_cast<int>(kind) << 24 | warp << 16 | (value - kNoCounter));
    calendar_.add(time, std::uint64_t{head} << 32 | extra);
  }

  void release(Cycle time, int warp, int counter) {
    if (counter != kNoCounter) add(time, Event::Kind::counter, warp, counter);
  }

  [[nodiscard]] Cycle next() const { return calendar_.next(); }

  Event take() {
    const Cycle time = next();
    const std::uint64_t key = calendar_.take();
    return {time, static_cast<Event::Kind>(key >> 56), static_cast<std::uint8_t>(key >> 48),
            static_cast<std::uint16_t>(key >> 32) + kNoCounter, static_cast<std::uint32_t>(key)};
  }

  void describe(Description& state) const { state.things_to_come(calendar_); }

  std::vector<Resident> warps;
  std::vector<std::int64_t> barriers_passed;  ///< by block

 private:
  Calendar calendar_;
};

/// The last few of a series of times: whoever comes next waits for the oldest.
class Turnstile {
 public:
  explicit Turnstile(int places) : free_(places) {}

  [[nodiscard]] Cycle next_free() const { return free_[next_]; }
  void occupy_until(Cycle time) {
    free_[next_] = time;
    if (++next_ == free_.size()) next_ = 0;
  }
  void describe(Description& state) const {
    for (std::size_t i = 0, place = next_; i < free_.size(); ++i, place = place + 1 == free_.size() ? 0 : place + 1) {
      if (free_[place] <= state.now) continue;
      state.value(static_cast<std::int64_t>(i));
      state.time(free_[place]);
    }
    state.value(-1);
  }

 private:
  std::vector<Cycle> free_;
  std::size_t next_ = 0;
};

/// A few places that are given up in any order: whoever comes next waits for the first.
class Window {
 public:
  explicit Window(int places) : free_(places) {}

  [[nodiscard]] Cycle next_free() const { return free_.front(); }
  void occupy_until(Cycle time) {
    // Keeps the order without a branch, which would be hard to predict.
    for (auto place = free_.begin(); place + 1 != free_.end(); ++place)
      *place = std::min(std::max(*place, time), place[1]);
    free_.back() = std::max(free_.back(), time);
  }
  void describe(Description& state) const {
    for (const Cycle free : free_) state.time(free);
  }

 private:
  std::vector<Cycle> free_;  ///< the earliest first
};

/// Spreads numbers evenly, in place of the hardware's address hashes.
constexpr std::uint32_t scatter(std::uint64_t number) {
  number = (number ^ number >> 31) * 0x9e3779b97f4a7c15;
  return (number ^ number >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

}  // namespace smsp::memory
