// Tells instructions from the words that people write around them. docs/input-forms.md states the rules.
#pragma once

#include <string_view>

#include "sass/input/scanner.hpp"

namespace smsp {

inline constexpr std::string_view kEllipsis = "...";

/// Whether any shipped GPU has this opcode, given in capitals and without modifiers.
bool is_known_opcode(std::string_view opcode);

/// Whether instructions with this opcode may have no register among their operands, as EXIT and BRA.
bool may_stand_bare(std::string_view opcode);

/// Whether only a comment is left of the line.
bool at_comment_or_end(const Scanner& scanner);

/// Whether a register, a number or an address comes next.
bool starts_operand(Scanner scanner);

/// Whether a word of a sentence comes next. One in a column of its own starts a remark instead.
bool goes_on_in_words(const Scanner& scanner);

/// Tells an instruction, even a faulty one, from a title or a sentence.
bool looks_like_instruction(Scanner scanner);

/// Whether a line that does not look like an instruction is too near to one to be passed over. A lone word, such as
/// EXTI, counts only `among_code`: elsewhere it is a title.
bool may_be_mistyped_instruction(Scanner scanner, bool among_code);

/// Whether a line stands for code that was left out, as "..." and "// ... 6 more" do.
bool marks_gap(Scanner scanner);

}  // namespace smsp
