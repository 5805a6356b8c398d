// Registers and operands, as SASS writes them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace smsp {

enum class RegisterFile : std::uint8_t { general, uniform, predicate, uniform_predicate, convergence };

struct Register {
  static constexpr std::uint8_t kFixed = 255;  ///< RZ, URZ, PT and UPT, in their files

  RegisterFile file = RegisterFile::general;
  std::uint8_t index = kFixed;

  [[nodiscard]] bool is_fixed() const { return index == kFixed; }
  auto operator<=>(const Register&) const = default;
};

enum class OperandKind : std::uint8_t {
  reg,       ///< R2, UR4, P0, UP1, B0
  integer,   ///< 0x10, -0x1, 7
  real,      ///< 0.5, 1.46e-39, +INF, -QNAN
  constant,  ///< c[bank][reg + value]
  address,   ///< [reg + uniform + value], with an optional desc[..] or gdesc[..] before it
  target,    ///< where a branch goes
  name,      ///< SR_TID.X, SRZ, SB0, gsb0, PR, {0,1}
};

struct Operand {
  static constexpr std::int64_t kOutside = -1;  ///< the value of a target that the program does not hold

  OperandKind kind = OperandKind::reg;
  Register reg;                             ///< the register; of an address or a constant, its base
  Register uniform{RegisterFile::uniform};  ///< the uniform register that an address adds
  std::optional<Register> descriptor;       ///< desc[UR4], gdesc[UR4]
  std::int64_t value = 0;                   ///< an integer, an offset, a target's index in the program, or a NaN's bits
  double real = 0;                          ///< a number's value; set for integers too, as "FADD R0, R0, 1" means 1.0
  int bank = 0;
  bool negated = false;   ///< -R2
  bool inverted = false;  ///< ~R2, !P0
  bool absolute = false;  ///< |R2|
  bool reuse = false;
  std::string name;                    ///< a name, or a target as written
  std::vector<std::string> modifiers;  ///< what follows the register: 64, U32, X4, H0_H0, ROW

  bool operator==(const Operand&) const = default;
};

}  // namespace smsp
