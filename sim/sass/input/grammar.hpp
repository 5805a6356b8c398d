// The one grammar for an instruction, which every form shares: [@guard] OPCODE[.MODIFIER]... [operand[, operand]...]
#pragma once

#include "sass/input/scanner.hpp"
#include "sass/isa/instruction.hpp"

namespace smsp {

/// Stops at whatever ends the operands: a semicolon, an annotation, a remark. Fails where that could as well be more
/// code. Targets are left unresolved. Operands that were written as "..." are left out, but stay in the text.
Instruction parse_instruction(Scanner& scanner);

}  // namespace smsp
