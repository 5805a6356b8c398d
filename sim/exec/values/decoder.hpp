// Reads an instruction's operands from left to right, and collects the actions that it becomes.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "exec/values/action.hpp"
#include "exec/values/constant_bank.hpp"
#include "sass/isa/instruction.hpp"

namespace smsp::exec {

using SourcePair = std::array<Source, 2>;

/// base + uniform + offset.
struct Address {
  SourcePair base;
  SourcePair uniform;
  std::int64_t offset = 0;
  int shift = 0;  ///< of the base: .X4, .X8, .X16
};

/// Two 16-bit floats in a word.
struct Halves {
  static constexpr Word kOneSingle = 4;  ///< the order of an FP32 operand that stands for both

  Source source;
  Word order = 2;  ///< bit n: the half of the source that goes to half n of the result
};

inline constexpr std::string_view kHalfSelectors = "H0_H0 H1_H1 H1_H0 H0_NH1 F32";

struct Signs {
  bool negated = false;
  bool absolute = false;
};

struct FloatFormat;

/// The byte at which .B1, .H1 and their kin start.
Word first_byte_of(const Operand& operand);
bool has_modifier(const Operand& operand, std::string_view modifier);
Condition guard_of(const Instruction& instruction);

class Decoder {
 public:
  Decoder(const Instruction& decoded, const ConstantBank& constants) : instruction(decoded), bank(constants) {}

  [[nodiscard]] bool has(std::string_view modifier) const { return instruction.has(modifier); }
  [[nodiscard]] Word bit_if(std::string_view modifier, Word bit) const { return has(modifier) ? bit : 0; }
  /// The next operand; past the end, RZ.
  [[nodiscard]] const Operand& peek() const;
  [[nodiscard]] bool at_end() const { return next_ >= instruction.operands.size(); }
  [[nodiscard]] bool at_predicate() const;
  const Operand& take();
  /// The next operand is then read without them, for a lane's function that applies them itself.
  Signs take_signs();

  Slot result();
  std::array<Slot, 2> result_pair();
  /// The sink, when the next operand is no predicate.
  Flag flag_result();
  Condition condition(Condition otherwise = {});

  /// The operand as it is, whatever signs it is printed with.
  Source bits() { return plain(take(), 0); }
  /// `-x` is ~x with `plus` set, so that an adder can take the 1 as a carry instead.
  Source integer();
  SourcePair integer_pair();
  Source single();
  SourcePair double_pair();
  /// A register, or two immediates with the high one first.
  Halves halves();
  /// One number, in the low half or with .H1 in the high one.
  Halves half(const FloatFormat& format);
  /// The next address operand, of 64 bits or 32.
  Address address(bool wide);
  Source constant(int number, std::int64_t offset);

  /// The instruction's guard is added, unless the action writes scratch predicates alone.
  void emit(Action action);
  /// Gives up on a form that has no semantics here.
  void refuse() { refused = true; }
  /// Refuses a modifier that is not in the list, which has spaces between them.
  void allow_only(std::string_view modifiers);

  const Instruction& instruction;
  const ConstantBank& bank;
  std::vector<Action> actions;
  std::optional<std::int64_t> missing_offset;  ///< of a parameter that it reads and that has no argument
  bool reads_unknown_constant = false;
  bool lacks_nan_bits = false;  ///< it selects a NaN, and the listing has no encoding to say which
  bool refused = false;
  bool follows_memory = false;  ///< a load looks for known data, and a store keeps its value

 private:
  Source plain(const Operand& operand, int word);
  Source signed_halves(const Operand& operand);

  std::size_t next_ = 0;
  std::optional<Operand> without_signs_;  ///< stands in for the operand at `without_signs_at_`
  std::size_t without_signs_at_ = 0;
};

/// The slot of a register, or of one that follows it; kZero for RZ and URZ.
Slot slot_of(Register reg, int after = 0);
Slot result_slot_of(Register reg, int after = 0);
Flag flag_of(Register reg);

/// An instruction is refused if it has a modifier that its row does not list, or an operand that `decode` leaves over.
struct Semantics {
  /// For what only timing follows: an access to memory, or a change in the number of registers.
  static constexpr std::string_view kUnchecked = "*";

  std::string_view opcode;
  void (*decode)(Decoder&);
  std::string_view modifiers;  ///< with spaces between them
  std::string_view operand_modifiers;
};

std::span<const Semantics> integer_semantics();
std::span<const Semantics> bit_semantics();
std::span<const Semantics> min_max_semantics();
std::span<const Semantics> floating_semantics();
std::span<const Semantics> half_semantics();
std::span<const Semantics> special_function_semantics();
std::span<const Semantics> conversion_semantics();
std::span<const Semantics> packing_semantics();
std::span<const Semantics> predicate_semantics();
std::span<const Semantics> move_semantics();
std::span<const Semantics> load_semantics();
std::span<const Semantics> cross_lane_semantics();

Action move(Slot result, const Source& source);

/// Fills `decoder.actions`. An instruction with no semantics makes its results unknown, and is marked as refused.
void decode_values(Decoder& decoder);

}  // namespace smsp::exec
