#include "exec/launch/timers.hpp"

#include <algorithm>

#include "exec/values/decoder.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

/// Each timer keeps its state in a word of local memory that no address reaches, a field in each lane.
constexpr Word kCycleCounter = ~Word{0};
constexpr Word kGlobalTimer = kCycleCounter - 1;
enum TimerField : std::uint8_t { kLowWord, kHighWord, kLastReader, kReadsInARow };

/// A long wait takes ever longer ticks, so that it needs few reads and still ends less than 1% late.
constexpr Word kFirstTick = 8;
constexpr Word kReadsPerDoubling = 128;
constexpr Word kMostDoublings = 32;

const Operand* timer_operand(const Instruction& instruction) {
  const auto operand = std::ranges::find_if(instruction.operands, [](const Operand& each) {
    return each.name.starts_with("SR_CLOCK") || each.name.starts_with("SR_GLOBALTIMER");
  });
  return operand != instruction.operands.end() ? &*operand : nullptr;
}

/// The mode names the timer, and source 0 is the first bit that is read.
void read_timer(const Action& action, Registers& registers, LaneMask active) {
  LaneWords& timer = registers.stack[action.mode].words;
  if (std::exchange(timer[kLastReader], action.instruction) != action.instruction) timer[kReadsInARow] = 0;
  const Word doublings = std::min(timer[kReadsInARow]++ / kReadsPerDoubling, kMostDoublings);
  const std::uint64_t now = join(timer[kLowWord], timer[kHighWord]) + (std::uint64_t{kFirstTick} << doublings);
  timer[kLowWord] = low_word(now);
  timer[kHighWord] = high_word(now);
  registers.write(action.results[0], low_word(now >> action.sources[0].flip), kAllLanes, active);
  registers.write(action.results[1], high_word(now), kAllLanes, active);
}

}  // namespace

bool reads_timer(const Instruction& instruction) { return timer_operand(instruction) != nullptr; }

Action timer_action(Decoder& decoder) {
  const std::string& name = timer_operand(decoder.instruction)->name;
  const std::array<Slot, 2> results = decoder.result_pair();
  const bool is_wide = decoder.instruction.opcode.starts_with("CS2") && !decoder.has("32");
  return {.run = read_timer,
          .results = {results[0], is_wide ? results[1] : kSink},
          .mode = name.starts_with("SR_CLOCK") ? kCycleCounter : kGlobalTimer,
          .sources = {Source::immediate(name.ends_with("HI") ? 32 : 0)}};
}

TimedWait timed_wait_of(const Registers& registers) {
  const auto reading = [&](Word key) {
    const auto timer = registers.stack.find(key);
    if (timer == registers.stack.end()) return 0.0;
    return static_cast<double>(join(timer->second.words[kLowWord], timer->second.words[kHighWord]));
  };
  return {reading(kCycleCounter), reading(kGlobalTimer)};
}

}  // namespace smsp::exec
