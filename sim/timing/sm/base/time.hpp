// The model's times. Each has a type of its own, so that mixing two of them up does not compile.
#pragma once

#include <chrono>
#include <cstdint>

namespace smsp {

/// The SM's time, or a number of cycles.
using Cycle = std::int64_t;

inline constexpr Cycle kNever = INT64_MAX;

/// The time of one sub-partition, which stands still during a dispatch stall. Stall counts and math pipes run in it.
enum class IssueTime : std::int64_t {};

constexpr IssueTime operator+(IssueTime time, Cycle cycles) { return IssueTime{static_cast<Cycle>(time) + cycles}; }
constexpr IssueTime& operator+=(IssueTime& time, Cycle cycles) { return time = time + cycles; }
constexpr Cycle operator-(IssueTime later, IssueTime earlier) {
  return static_cast<Cycle>(later) - static_cast<Cycle>(earlier);
}
/// Where that time lies in a ring that has one entry for each cycle.
constexpr std::uint64_t operator%(IssueTime time, std::uint64_t ring_size) {
  return static_cast<std::uint64_t>(time) % ring_size;
}

/// The SM's time, or a duration, in parts of a cycle. A unit needs those if its rate is not a whole number.
template <int kPerCycle>
using PartsOfCycle = std::chrono::duration<std::int64_t, std::ratio<1, kPerCycle>>;

/// Converts to parts of a cycle wherever those are needed.
constexpr PartsOfCycle<1> in_parts(Cycle cycles) { return PartsOfCycle<1>(cycles); }

template <typename Parts>
constexpr Cycle whole_cycles(Parts time) {
  return std::chrono::duration_cast<PartsOfCycle<1>>(time).count();
}

}  // namespace smsp
