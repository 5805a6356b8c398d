// What an opcode is on every GPU. How long it takes on one of them is in that GPU's architecture file.
#pragma once

#include <cstdint>
#include <string_view>

namespace smsp {

/// Where an instruction can send a warp, other than onward.
enum class Transfer : std::uint8_t {
  none,
  branch,    ///< to the target that it names
  computed,  ///< to an address in a register
  call,
  ret,
  exit,
};

/// The memory that an instruction's address points into. A copy has its source's.
enum class AddressSpace : std::uint8_t { none, constant, shared, local, global, generic, texture, surface, tensor };

/// Who makes a matrix product together. One thread starts a tcgen05.mma.
enum class Mma : std::uint8_t { none, warp, warpgroup, thread };

/// What decides how many registers an operand stands for.
enum class Widths : std::uint8_t {
  plain,       ///< one, or a pair under .64 or .WIDE
  data,        ///< the size of the access
  doubles,     ///< pairs
  conversion,  ///< the types among the modifiers
  tcgen05,     ///< the shape and the types, as tcgen05.hpp reads them
};

struct OpcodeTraits {
  Transfer transfer = Transfer::none;
  bool names_target = false;    ///< its last operand is a place in the code
  bool writes_nothing = false;  ///< even when its first operand is a register
  AddressSpace space = AddressSpace::none;
  Mma mma = Mma::none;
  Widths widths = Widths::plain;

  /// Whether it can send a warp to another instruction than the next. An exit does not.
  [[nodiscard]] bool jumps() const { return transfer != Transfer::none && transfer != Transfer::exit; }
  [[nodiscard]] bool is_mma() const { return mma != Mma::none; }
};

/// `opcode` has no modifiers. One that is not in the table is ordinary arithmetic.
const OpcodeTraits& traits_of(std::string_view opcode);

}  // namespace smsp
