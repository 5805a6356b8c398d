// The grammar of one operand.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sass/input/scanner.hpp"
#include "sass/isa/operand.hpp"

namespace smsp {

/// Any operand but a branch target.
Operand parse_operand(Scanner& scanner);

/// Takes a register if one comes next. Fails for a number beyond its file.
std::optional<Register> accept_register(Scanner& scanner);

/// Takes the words that follow dots, as in .WIDE.U32.
std::vector<std::string> parse_modifiers(Scanner& scanner);

/// Takes a parenthesis and all that it holds, such as a demangled name with parentheses of its own.
std::string_view take_parenthesis(Scanner& scanner);

/// The same text without spaces and in the case that the disassembler uses.
std::string respelled(std::string_view text);

}  // namespace smsp
