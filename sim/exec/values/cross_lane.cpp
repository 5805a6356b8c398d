// Instructions whose result in one lane depends on the others.
#include <algorithm>

#include "exec/values/decoder.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

/// The index of the first of `names` that the instruction has as a modifier.
Word variant_of(Decoder& d, std::initializer_list<std::string_view> names) {
  const auto* name = std::find_if(names.begin(), names.end(), [&](std::string_view n) { return d.has(n); });
  if (name == names.end()) d.refuse();
  return static_cast<Word>(name - names.begin());
}

LaneMask known_throughout(LaneMask known, LaneMask active) { return all_or_none((active & ~known) == 0); }

/// The lanes that a result goes to: a uniform register is the whole warp's.
LaneMask reach(Slot slot, LaneMask active) { return slot < kFirstGeneral ? kAllLanes : active; }
LaneMask reach(Flag flag, LaneMask active) { return flag >= kFirstUniformPredicate ? kAllLanes : active; }

enum Shuffle : Word { kIndexed, kUp, kDown, kButterfly };

void shuffle(const Action& action, Registers& registers, LaneMask active) {
  const Source& value = action.sources[0];
  const Source& offset = action.sources[1];
  const Source& limits = action.sources[2];
  const LaneMask steered = registers.known(offset.slot) & registers.known(limits.slot);
  LaneWords words{};
  LaneMask known = 0;
  LaneMask in_range = 0;
  for_each_lane(active, [&](int lane) {
    const int b = static_cast<int>(registers.read(offset, lane) & 31);
    const Word c = registers.read(limits, lane);
    const Word segment = c >> 8 & 31;
    const auto bound = static_cast<int>(blend(segment, lane, c & 31));
    const std::array<int, 4> sources = {static_cast<int>(blend(segment, lane, b)), lane - b, lane + b, lane ^ b};
    const bool valid = action.mode == kUp ? sources[kUp] >= bound : sources[action.mode] <= bound;
    const int from = valid ? sources[action.mode] : lane;
    words[lane] = registers.read(value, from);
    known |= (registers.known(value.slot) >> from & 1) << lane;
    in_range |= all_or_none(valid) & kLaneBit[lane];
  });
  registers.write(action.results[0], words, known & steered, active);
  registers.write(action.flag_results[0], Truth::of(in_range, steered), active);
}

void decode_shuffle(Decoder& d) {
  d.emit({.run = shuffle,
          .flag_results = {d.flag_result(), kFlagSink},
          .results = {d.result(), kSink},
          .mode = variant_of(d, {"IDX", "UP", "DOWN", "BFLY"}),
          .sources = {d.integer(), d.integer(), d.integer()}});
}

enum Vote : Word { kAny, kAll, kSame };

void vote(const Action& action, Registers& registers, LaneMask active) {
  const Truth in = registers.test(action.conditions[0]);
  const LaneMask ballot = in.bits & active;
  const bool holds = action.mode == kAny ? ballot != 0 : ballot == active || (action.mode == kSame && ballot == 0);
  // One known lane is enough to make VOTE.ANY true or VOTE.ALL false.
  const LaneMask deciding = action.mode == kAny ? ballot : action.mode == kAll ? active & ~ballot : 0;
  const auto settled = [&](LaneMask sure) {
    return known_throughout(sure, active) | all_or_none((deciding & sure) != 0);
  };
  registers.write(action.results[0], ballot, known_throughout(in.known, active), reach(action.results[0], active));
  registers.write(action.flag_results[0], {all_or_none(holds), settled(in.known), settled(in.likely)},
                  reach(action.flag_results[0], active));
}

void decode_vote(Decoder& d) {
  Action action{.run = vote, .mode = variant_of(d, {"ANY", "ALL", "EQ"})};
  if (!d.at_predicate()) action.results[0] = d.result();
  action.flag_results[0] = d.flag_result();
  action.conditions[0] = d.condition();
  d.emit(action);
}

/// The active lanes whose sources 0 and 1 are as in `lane`.
LaneMask peers(const Action& action, const Registers& registers, LaneMask active, int lane) {
  const auto key = [&](int of) {
    return join(registers.read(action.sources[0], of), registers.read(action.sources[1], of));
  };
  if (registers.uniform(action.sources[0].slot) && registers.uniform(action.sources[1].slot)) return active;
  LaneMask same = 0;
  for_each_lane(active, [&](int other) { same |= all_or_none(key(other) == key(lane)) & kLaneBit[other]; });
  return same;
}

void match(const Action& action, Registers& registers, LaneMask active) {
  const LaneMask known =
      known_throughout(registers.known(action.sources[0].slot) & registers.known(action.sources[1].slot), active);
  LaneWords words{};
  for_each_lane(active, [&](int lane) { words[lane] = peers(action, registers, active, lane); });
  const bool same = words[first_lane(active)] == active;
  if (action.mode == kAll && !same) words.fill(0);
  registers.write(action.results[0], words, known, active);
  registers.write(action.flag_results[0], Truth::of(all_or_none(same), known), active);
}

void decode_match(Decoder& d) {
  Action action{.run = match,
                .flag_results = {d.flag_result(), kFlagSink},
                .results = {d.result(), kSink},
                .mode = variant_of(d, {"ANY", "ALL"})};
  std::copy_n((d.has("U64") ? d.integer_pair() : SourcePair{d.integer()}).begin(), 2, action.sources.begin());
  d.emit(action);
}

enum Reduction : Word { kOr, kXor, kSum, kMin, kMax, kAnd, kOfSigned = 8 };

void reduce(const Action& action, Registers& registers, LaneMask active) {
  const Word bias = (action.mode & kOfSigned) != 0 ? 0x80000000 : 0;
  Word total = registers.read(action.sources[0], first_lane(active));
  for_each_lane(active & (active - 1), [&](int lane) {
    const Word x = registers.read(action.sources[0], lane);
    const bool less = (x ^ bias) < (total ^ bias);
    const std::array<Word, 6> results = {total | x,        total ^ x,        total + x,
                                         less ? x : total, less ? total : x, total & x};
    total = results[action.mode & ~kOfSigned];
  });
  registers.write(action.results[0], total, known_throughout(registers.known(action.sources[0].slot), active),
                  kAllLanes);
}

void decode_reduce(Decoder& d) {
  const bool plain = d.instruction.modifiers.empty();
  const Word reduction = plain ? kAnd : variant_of(d, {"OR", "XOR", "SUM", "MIN", "MAX", "AND"});
  d.emit({.run = reduce,
          .results = {d.result(), kSink},
          .mode = reduction | d.bit_if("S32", kOfSigned),
          .sources = {d.integer()}});
}

/// Gives the whole warp its first active lane's value. The predicate marks the lanes that held another.
void broadcast(const Action& action, Registers& registers, LaneMask active) {
  const int lane = first_lane(active);
  const LaneMask known = registers.known(action.sources[0].slot);
  if (action.flag_results[0] != kFlagSink) {
    registers.write(action.flag_results[0], {~peers(action, registers, active, lane), known_throughout(known, active)},
                    active);
  }
  registers.write(action.results[0], registers.read(action.sources[0], lane), known_throughout(known, kLaneBit[lane]),
                  reach(action.results[0], active));
}

void decode_broadcast(Decoder& d) {
  d.emit({.run = broadcast,
          .flag_results = {d.flag_result(), kFlagSink},
          .results = {d.result(), kSink},
          .sources = {d.integer()}});
}

void decode_barrier_move(Decoder& d) {
  const Slot result = d.result();
  const Source source = d.integer();
  d.emit({.run = broadcast, .results = {result, kSink}, .sources = {source}});
  if (d.has("CLEAR") && source.slot != kZero) d.emit({.run = broadcast, .results = {source.slot, kSink}});
}

void elect(const Action& action, Registers& registers, LaneMask active) {
  const LaneMask candidates = active & registers.test(action.conditions[0]).passing();
  const int leader = first_lane(candidates);
  registers.write(action.results[0], leader, kAllLanes, kAllLanes);
  registers.write(action.flag_results[0], {candidates & kLaneBit[leader]}, active);
}

void decode_elect(Decoder& d) {
  Action action{.run = elect, .flag_results = {d.flag_result(), kFlagSink}, .results = {d.result(), kSink}};
  action.conditions[0] = d.condition();
  d.emit(action);
}

void guess_no(const Action& action, Registers& registers, LaneMask active) {
  registers.write(action.flag_results[0], {.bits = 0, .known = 0, .likely = kAllLanes}, active);
}

/// The result of __syncthreads_or() and its kin. Code asks a whole block such a question to find a special case, so the
/// answer is most likely no.
void decode_barrier_result(Decoder& d) {
  if (!d.has("RESULT")) return d.refuse();
  const Slot count = d.result();
  if (count != kSink || !d.at_predicate()) return d.refuse();
  d.emit({.run = guess_no, .flag_results = {d.flag_result(), kFlagSink}});
}

}  // namespace

std::span<const Semantics> cross_lane_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"SHFL", decode_shuffle},
      {"VOTE", decode_vote},
      {"VOTEU", decode_vote},
      {"MATCH", decode_match},
      {"REDUX", decode_reduce},
      {"R2UR", decode_broadcast},
      {"BMOV", decode_barrier_move},
      {"B2R", decode_barrier_result},
      {"ELECT", decode_elect},
  });
  return kTable;
}

}  // namespace smsp::exec
