#include "exec/values/registers.hpp"

#include "exec/values/vector_width.hpp"

namespace smsp::exec {
namespace {

void write_words(Registers& registers, Slot slot, const LaneWords& words, LaneMask known, LaneMask active) {
  const LaneWords copy = words;  // they may be those of the same slot
  registers.write_inline(slot, copy, known, active);
}

void write_value(Registers& registers, Slot slot, Word value, LaneMask known, LaneMask active) {
  LaneWords words;
  words.fill(value);
  registers.write_inline(slot, words, known, active);
}

}  // namespace

Registers::Registers(std::span<const Slot> slots, LaneMask lanes)
    : alive(lanes), slots_(slots), headers_(slots.back() + 1), rows_(slots.size()) {
  for (std::size_t index = 0; index < slots.size(); ++index) headers_[slots[index]].row = index;
  headers_[kUnknown].known = headers_[kMissing].known = 0;
  flags_[kTrue].bits = kAllLanes;
}

Registers Registers::dense(std::span<const Slot> slots, int spare_rows) {
  Registers registers(slots, kAllLanes);
  registers.is_dense_ = true;
  registers.rows_.resize(slots.size() + spare_rows);
  for (const Slot slot : slots) {
    registers.headers_[slot].uniform = slot == kZero;
    registers.headers_[slot].spread = true;
  }
  return registers;
}

void Registers::write(Slot slot, const LaneWords& words, LaneMask known, LaneMask active) {
  in_widest_vectors<write_words, Registers&, Slot, const LaneWords&, LaneMask, LaneMask>(*this, slot, words, known,
                                                                                         active);
}

[[gnu::noinline]] void Registers::write_some_lanes(Slot slot, Word value, LaneMask known, LaneMask active) {
  in_widest_vectors<write_value, Registers&, Slot, Word, LaneMask, LaneMask>(*this, slot, value, known, active);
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
