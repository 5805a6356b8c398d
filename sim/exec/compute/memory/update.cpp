#include "exec/compute/memory/update.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "exec/values/formats.hpp"

namespace smsp::exec::computing {
namespace {

using Operator = Update::Operator;
using Type = Update::Type;

template <typename Integer>
Integer updated_integer(Operator op, Integer old, Integer operand) {
  using Bits = std::make_unsigned_t<Integer>;
  switch (op) {
    case Operator::add: return static_cast<Bits>(old) + static_cast<Bits>(operand);
    case Operator::min: return std::min(old, operand);
    case Operator::max: return std::max(old, operand);
    case Operator::increment: return old >= operand ? 0 : old + 1;
    case Operator::decrement: return old == 0 || old > operand ? operand : static_cast<Bits>(old) - 1;
    case Operator::bit_and: return old & operand;
    case Operator::bit_or: return old | operand;
    case Operator::bit_xor: return old ^ operand;
    default: return operand;
  }
}

/// The sum of two 16-bit floats is exact in a double, unless one is too small to matter.
double updated_real(Operator op, double old, double operand) {
  if (op == Operator::add) return old + operand;
  if (std::isnan(old) || std::isnan(operand)) return std::isnan(old) ? operand : old;
  return (old == operand ? std::signbit(old) : old < operand) == (op == Operator::min) ? old : operand;
}

template <typename Element, typename Combine>
void combine_elements(std::byte* target, const std::byte* operand, std::size_t bytes, Combine combine) {
  for (std::size_t at = 0; at < bytes; at += sizeof(Element)) {
    Element old;
    Element other;
    std::memcpy(&old, target + at, sizeof old);
    std::memcpy(&other, operand + at, sizeof other);
    old = static_cast<Element>(combine(old, other));
    std::memcpy(target + at, &old, sizeof old);
  }
}

std::optional<Type> type_named(std::string_view modifier) {
  if (modifier == "S32") return Type::s32;
  if (modifier == "S64") return Type::s64;
  if (modifier == "64" || modifier == "U64") return Type::u64;
  if (modifier.starts_with("F16")) return Type::f16;
  if (modifier.starts_with("BF16")) return Type::bf16;
  if (modifier.starts_with("F32")) return Type::f32;
  if (modifier == "F64") return Type::f64;
  return std::nullopt;
}

}  // namespace

int Update::element_bytes() const {
  if (type == Type::f16 || type == Type::bf16) return 2;
  return type == Type::u64 || type == Type::s64 || type == Type::f64 ? 8 : 4;
}

void Update::apply(std::byte* target, const std::byte* operand, std::size_t bytes) const {
  const auto integers = [&](auto old, auto other) { return updated_integer(op, old, other); };
  const auto halves = [&](const FloatFormat& format) {
    combine_elements<std::uint16_t>(target, operand, bytes, [&](Word old, Word other) {
      return format.encode(updated_real(op, format.decode(old), format.decode(other)));
    });
  };
  const auto singles = [flush = type == Type::f32_flushed](Word old, Word other) {
    return from_single(to_single(old, flush) + to_single(other, flush), flush);
  };
  switch (type) {
    case Type::u32: return combine_elements<std::uint32_t>(target, operand, bytes, integers);
    case Type::s32: return combine_elements<std::int32_t>(target, operand, bytes, integers);
    case Type::u64: return combine_elements<std::uint64_t>(target, operand, bytes, integers);
    case Type::s64: return combine_elements<std::int64_t>(target, operand, bytes, integers);
    case Type::f16: return halves(kFp16);
    case Type::bf16: return halves(kBf16);
    case Type::f32:
    case Type::f32_flushed: return combine_elements<Word>(target, operand, bytes, singles);
    case Type::f64: return combine_elements<double>(target, operand, bytes, std::plus<>());
  }
}

std::optional<Update> update_of(const Mnemonic& instruction) {
  static constexpr auto kOperators =
      std::to_array<std::string_view>({"ADD", "MIN", "MAX", "INC", "DEC", "AND", "OR", "XOR", "EXCH"});
  const auto* name = std::ranges::find_if(kOperators, [&](std::string_view each) { return instruction.has(each); });
  if (name == kOperators.end()) return std::nullopt;
  Update update{.op = static_cast<Operator>(name - kOperators.begin())};
  for (const std::string& modifier : instruction.modifiers) update.type = type_named(modifier).value_or(update.type);
  if (update.type == Type::f32 && instruction.has("FTZ")) update.type = Type::f32_flushed;
  return update;
}

}  // namespace smsp::exec::computing
