#include "exec/values/registers.hpp"

namespace smsp::exec {

Registers::Registers(std::span<const Slot> slots, LaneMask lanes)
    : alive(lanes), slots_(slots), headers_(slots.back() + 1), rows_(slots.size()) {
  for (std::size_t index = 0; index < slots.size(); ++index) headers_[slots[index]].row = index;
  headers_[kUnknown].known = headers_[kMissing].known = 0;
  flags_[kTrue].bits = kAllLanes;
}

void Registers::write(Slot slot, const LaneWords& words, LaneMask known, LaneMask active) {
  if (slot == kSink) return;
  Header& header = headers_[slot];
  LaneWords merged = words;
  if ((alive & ~active) != 0) {
    const LaneWords& old = lanes(slot);
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      merged[lane] = blend(all_or_none((active & kLaneBit[lane]) != 0), merged[lane], old[lane]);
    }
    known = blend(active, known, header.known);
  }
  Word differences = 0;
  for (const Word word : merged) differences |= word ^ merged[0];
  rows_[header.row] = merged;
  header = {.scalar = merged[0], .known = known, .uniform = differences == 0, .row = header.row};
}

bool Registers::holds_as(const Registers& other, Slot slot) const {
  if (slot == kSink) return true;
  if (uniform(slot) != other.uniform(slot)) return false;
  return uniform(slot) ? scalar(slot) == other.scalar(slot) : row(slot) == other.row(slot);
}

void Registers::extrapolate(const Registers& earlier, Word times) {
  for (const Slot slot : slots_) {
    if (holds_as(earlier, slot)) continue;
    LaneWords words = lanes(slot);
    for (int lane = 0; lane < kWarpLanes; ++lane) words[lane] += times * (words[lane] - earlier.word(slot, lane));
    write(slot, words, known(slot), kAllLanes);
  }
}

bool Registers::operator==(const Registers& other) const {
  for (const Slot slot : slots_) {
    if (slot > kSink && (known(slot) != other.known(slot) || !holds_as(other, slot))) return false;
  }
  return alive == other.alive && flags_ == other.flags_ && stack == other.stack;
}

}  // namespace smsp::exec
