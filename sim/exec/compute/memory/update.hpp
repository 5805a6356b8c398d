// What an atomic, a reduction or a reducing copy does to one element of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "arch/mnemonic.hpp"

namespace smsp::exec::computing {

struct Update {
  enum class Operator : std::uint8_t { add, min, max, increment, decrement, bit_and, bit_or, bit_xor, exchange };
  enum class Type : std::uint8_t { u32, s32, u64, s64, f16, bf16, f32, f32_flushed, f64 };

  Operator op = Operator::add;
  Type type = Type::u32;

  [[nodiscard]] int element_bytes() const;
  /// To each element of the `bytes` at `target`.
  void apply(std::byte* target, const std::byte* operand, std::size_t bytes) const;
};

/// Nothing if the modifiers name no operator. The type is U32 unless they name another.
std::optional<Update> update_of(const Mnemonic& instruction);

}  // namespace smsp::exec::computing
