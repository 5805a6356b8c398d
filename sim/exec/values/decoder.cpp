#include "exec/values/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "exec/values/formats.hpp"
#include "sass/isa/effects.hpp"
#include "support/words.hpp"

namespace smsp::exec {
namespace {

bool is_predicate(Register reg) {
  return reg.file == RegisterFile::predicate || reg.file == RegisterFile::uniform_predicate;
}

bool is_number(const Operand& operand) {
  return operand.kind == OperandKind::integer || operand.kind == OperandKind::real;
}

Source with_float_signs(Source source, const Operand& operand) {
  if (operand.absolute) {
    source.keep &= ~kSingleSign;
    source.flip &= ~kSingleSign;
  }
  if (operand.negated) source.flip ^= kSingleSign;
  return source;
}

const Semantics* find_semantics(std::string_view opcode) {
  static const auto table = [] {
    std::unordered_map<std::string_view, const Semantics*> all;
    for (const auto part : {integer_semantics(), bit_semantics(), min_max_semantics(), floating_semantics(),
                            half_semantics(), special_function_semantics(), conversion_semantics(), packing_semantics(),
                            predicate_semantics(), move_semantics(), load_semantics(), cross_lane_semantics()}) {
      for (const Semantics& semantics : part) all[semantics.opcode] = &semantics;
    }
    return all;
  }();
  auto found = table.find(opcode);
  // The uniform datapath has the same instructions, with a U in front.
  if (found == table.end() && opcode.starts_with('U')) found = table.find(opcode.substr(1));
  return found == table.end() ? nullptr : found->second;
}

bool lists_all(std::string_view list, const std::vector<std::string>& words) {
  return std::ranges::all_of(words, [&](const std::string& word) {
    for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
      const std::size_t end = at + word.size();
      if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
    }
    return false;
  });
}

void refuse_what_is_unlisted(const Semantics& semantics, Decoder& decoder) {
  if (semantics.modifiers == Semantics::kUnchecked) return;
  decoder.allow_only(semantics.modifiers);
  const auto is_listed = [&](const Operand& operand) {
    return lists_all(semantics.operand_modifiers, operand.modifiers);
  };
  if (!decoder.at_end() || !std::ranges::all_of(decoder.instruction.operands, is_listed)) decoder.refuse();
}

void toss_up(const Action& action, Registers& registers, LaneMask active) {
  registers.write(action.flag_results[0], Truth::of(0, 0), active);
}

void forget_results(Decoder& decoder) {
  const auto salt = static_cast<Word>(decoder.instruction.address);
  for (const RegisterUse& use : effects_of(decoder.instruction).writes) {
    for (int word = 0; word < use.count; ++word) {
      if (is_predicate(use.first)) {
        const Flag flag = flag_of({use.first.file, static_cast<std::uint8_t>(use.first.index + word)});
        decoder.emit({.run = toss_up, .flag_results = {flag == kTrue ? kFlagSink : flag, kFlagSink}});
      } else if (use.first.file != RegisterFile::convergence) {
        const Slot seed = use.first.file == RegisterFile::general ? kThreadInGrid : kBlockX;
        decoder.emit(unknown_value(result_slot_of(use.first, word), seed, salt + word));
      }
    }
  }
}

}  // namespace

bool has_modifier(const Operand& operand, std::string_view modifier) {
  return std::find(operand.modifiers.begin(), operand.modifiers.end(), modifier) != operand.modifiers.end();
}

Word first_byte_of(const Operand& operand) {
  if (has_modifier(operand, "B2") || has_modifier(operand, "H1")) return 2;
  return has_modifier(operand, "B1") ? 1 : has_modifier(operand, "B3") ? 3 : 0;
}

Slot slot_of(Register reg, int after) {
  const auto within = [&](int first, int end) {
    const int slot = first + reg.index + after;
    return reg.is_fixed() || slot >= end ? kZero : static_cast<Slot>(slot);
  };
  switch (reg.file) {
    case RegisterFile::general: return within(kFirstGeneral, kSlots);
    case RegisterFile::uniform: return within(kFirstUniform, kFirstGeneral);
    case RegisterFile::convergence: return within(kFirstBarrier, kFirstUniform);
    default: return kZero;
  }
}

Slot result_slot_of(Register reg, int after) {
  const Slot slot = slot_of(reg, after);
  return slot == kZero ? kSink : slot;
}

Flag flag_of(Register reg) {
  if (reg.index >= kFirstUniformPredicate) return kTrue;
  return static_cast<Flag>((reg.file == RegisterFile::predicate ? kFirstPredicate : kFirstUniformPredicate) +
                           reg.index);
}

Condition guard_of(const Instruction& instruction) { return {flag_of(instruction.guard), instruction.guard_inverted}; }

const Operand& Decoder::peek() const {
  static const Operand absent;
  if (without_signs_ && without_signs_at_ == next_) return *without_signs_;
  return at_end() ? absent : instruction.operands[next_];
}

Signs Decoder::take_signs() {
  Operand operand = peek();
  const Signs signs{std::exchange(operand.negated, false), std::exchange(operand.absolute, false)};
  without_signs_ = std::move(operand);
  without_signs_at_ = next_;
  return signs;
}

bool Decoder::at_predicate() const { return peek().kind == OperandKind::reg && is_predicate(peek().reg); }

const Operand& Decoder::take() {
  if (at_end()) refuse();
  const Operand& operand = peek();
  ++next_;
  return operand;
}

void Decoder::allow_only(std::string_view modifiers) {
  if (!lists_all(modifiers, instruction.modifiers)) refuse();
}

Slot Decoder::result() { return result_pair()[0]; }

std::array<Slot, 2> Decoder::result_pair() {
  const Operand& operand = take();
  if (operand.kind != OperandKind::reg || is_predicate(operand.reg)) refuse();
  return {result_slot_of(operand.reg), result_slot_of(operand.reg, 1)};
}

Flag Decoder::flag_result() {
  const Flag flag = condition().flag;
  return flag == kTrue ? kFlagSink : flag;
}

Condition Decoder::condition(Condition otherwise) {
  if (!at_predicate()) return otherwise;
  const Operand& operand = take();
  return {flag_of(operand.reg), operand.inverted};
}

Source Decoder::constant(int number, std::int64_t offset) {
  const Source source = bank.word(number, offset);
  reads_unknown_constant |= source.slot == kUnknown;
  if (source.slot == kMissing && !missing_offset) missing_offset = offset;
  return source;
}

Source Decoder::plain(const Operand& operand, int word) {
  if (operand.kind == OperandKind::integer) return Source::immediate(static_cast<Word>(operand.value >> 32 * word));
  if (operand.kind == OperandKind::reg && !is_predicate(operand.reg)) return {slot_of(operand.reg, word)};
  if (operand.kind == OperandKind::constant && operand.reg.is_fixed() && operand.uniform.is_fixed()) {
    return constant(operand.bank, operand.value + std::int64_t{4} * word);
  }
  refuse();
  return {};
}

Source Decoder::integer() {
  const Operand& operand = take();
  Source source = plain(operand, 0);
  if (operand.kind == OperandKind::integer) return source;
  source.flip ^= all_or_none(operand.negated || operand.inverted);
  source.plus = operand.negated ? 1 : 0;
  return source;
}

SourcePair Decoder::integer_pair() {
  const Operand& operand = peek();
  SourcePair pair = {integer(), plain(operand, 1)};
  if (operand.kind != OperandKind::integer) pair[1].flip ^= all_or_none(operand.negated || operand.inverted);
  return pair;
}

Source Decoder::single() {
  const Operand& operand = take();
  if (!is_number(operand)) return with_float_signs(plain(operand, 0), operand);
  if (std::isnan(operand.real) && operand.value != 0) return Source::immediate(static_cast<Word>(operand.value));
  lacks_nan_bits |= std::isnan(operand.real) && instruction.opcode.ends_with("FSEL");
  return Source::immediate(std::bit_cast<Word>(static_cast<float>(operand.real)));
}

SourcePair Decoder::double_pair() {
  const Operand& operand = take();
  if (!is_number(operand)) return {plain(operand, 0), with_float_signs(plain(operand, 1), operand)};
  const auto bits = std::bit_cast<Wide>(operand.real);
  return {Source::immediate(low_word(bits)), Source::immediate(high_word(bits))};
}

Source Decoder::signed_halves(const Operand& operand) {
  constexpr Word kSigns = 0x80008000;
  Source source = plain(operand, 0);
  source.keep = operand.absolute ? ~kSigns : ~Word{0};
  source.flip = (source.flip & source.keep) ^ (operand.negated ? kSigns : 0);
  return source;
}

Halves Decoder::halves() {
  if (has_modifier(peek(), "F32")) return {single(), Halves::kOneSingle};
  const Operand& operand = take();
  if (is_number(operand)) {
    const FloatFormat& format = has("BF16_V2") ? kBf16 : kFp16;
    return {Source::immediate(format.encode(operand.real) << 16 |
                              format.encode((has("F32") && !is_number(peek()) ? operand : take()).real))};
  }
  if (has_modifier(operand, "H0_NH1")) {  // swapped, with the sign of the source's high half turned
    Source source = signed_halves(operand);
    source.flip ^= kSingleSign;
    return {source, 1};
  }
  return {signed_halves(operand), has_modifier(operand, "H0_H0") ? 0U : has_modifier(operand, "H1_H1") ? 3U : 2U};
}

Halves Decoder::half(const FloatFormat& format) {
  const Operand& operand = take();
  if (is_number(operand)) return {Source::immediate(format.encode(operand.real)), 0};
  return {signed_halves(operand), has_modifier(operand, "H1") ? 3U : 0U};
}

Address Decoder::address(bool wide) {
  while (!at_end() && peek().kind != OperandKind::address) take();
  const Operand& operand = take();
  Address address{.offset = operand.value};
  address.base[0].slot = slot_of(operand.reg);
  address.uniform[0].slot = slot_of(operand.uniform);
  if (wide && !has_modifier(operand, "U32")) address.base[1].slot = slot_of(operand.reg, 1);
  if (wide) address.uniform[1].slot = slot_of(operand.uniform, 1);
  address.shift = has_modifier(operand, "X4") ? 2 : has_modifier(operand, "X8") ? 3 : 0;
  if (has_modifier(operand, "X16")) address.shift = 4;
  return address;
}

void Decoder::emit(Action action) {
  const Slot slot = action.results[0];
  const Flag flag = action.flag_results[0];
  if (flag < kScratchA) action.guard = guard_of(instruction);
  const bool uniform_result =
      (slot >= kFirstBarrier && slot < kFirstGeneral) || (flag >= kFirstUniformPredicate && flag < kTrue);
  action.uniform = instruction.opcode.starts_with('U') || (uniform_result && action.kind == Action::Kind::data) ||
                   is_one_of(instruction.opcode, {"S2UR", "CS2UR", "LDCU"});
  actions.push_back(action);
}

void decode_values(Decoder& decoder) {
  const Semantics* semantics = find_semantics(decoder.instruction.opcode);
  if (semantics != nullptr) {
    semantics->decode(decoder);
    refuse_what_is_unlisted(*semantics, decoder);
    if (!decoder.refused) return;
  }
  decoder.refused = true;
  decoder.actions.clear();
  forget_results(decoder);
}

}  // namespace smsp::exec
