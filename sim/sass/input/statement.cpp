#include "sass/input/statement.hpp"

#include <algorithm>

#include "sass/input/prose.hpp"

namespace smsp {
namespace {

constexpr std::size_t kWordDigits = 16;

/// Takes /* hex */ and returns what it holds. Markdown eats the stars, or has them escaped.
std::string_view accept_hex_comment(Scanner& scanner) {
  const auto is_star = [](char c) { return c == '*' || c == '\\'; };
  Scanner ahead = scanner;
  if (!ahead.accept("/")) return {};
  ahead.take_while(is_star);
  const std::string_view digits = ahead.word();
  ahead.take_while(is_star);
  if (!parse_unsigned(digits, 16) || !ahead.accept("/")) return {};
  scanner = ahead;
  return digits;
}

bool is_fence(const Scanner& scanner) {
  return scanner.sees("```") || scanner.sees("~~~") || scanner.sees("[code") || scanner.sees("[/code");
}

/// Skips the marks that people put before a pasted line: a quotation, a debugger's arrow, a bullet, a table's bar, a
/// backtick.
void take_pointers(Scanner& scanner) {
  while (!is_fence(scanner) &&
         std::ranges::any_of(
             std::initializer_list<std::string_view>{">", "=>", "->", "-->", "*", "|", "`", "\u2192", "\u2022"},
             [&](std::string_view mark) { return scanner.accept(mark); })) {
  }
}

/// Takes a diff's + or -. A dash is not such a mark if it starts a control code, or if it is the -- of a comment.
void take_diff_mark(Statement& statement) {
  const std::string_view ahead = statement.body.rest();
  if (ahead.starts_with("+++") || ahead.starts_with("-:")) return;
  if (ahead.starts_with("--") && !ahead.starts_with("---:")) return;
  if (ahead.starts_with('+') || ahead.starts_with('-')) statement.diff_mark = statement.body.take(1)[0];
}

/// Nsight Compute's window shows an address as two groups of eight digits.
bool take_split_address(Statement& statement) {
  constexpr std::size_t kDigits = 8;
  Scanner ahead = statement.body;
  const std::string_view high = ahead.word();
  const std::string_view low = ahead.word();
  if (high.size() != kDigits || low.size() != kDigits || !high.starts_with("000")) return false;
  statement.address = parse_unsigned(std::string(high).append(low), 16);
  if (statement.address) statement.body = ahead;
  return statement.address.has_value();
}

/// cuda-gdb follows an address with its offset in the function: <+16>: or <name+16>:.
void take_debugger_offset(Statement& statement) {
  if (statement.body.peek() != '<' || statement.body.rest().find(">:") == std::string_view::npos) return;
  const std::string_view location = statement.body.until(">:");
  const std::uint64_t offset = parse_unsigned(location.substr(location.rfind('+') + 1)).value_or(0);
  if (offset <= *statement.address) statement.function_start = *statement.address - offset;
}

/// 12, 12: or 12. before an instruction, or an address as a profiler shows it: 0x150, or 0150 with its zeros.
void take_line_number(Statement& statement) {
  Scanner ahead = statement.body;
  if (!is_digit(ahead.peek()) || take_split_address(statement)) return;
  const std::string_view digits = ahead.word();
  const bool is_padded_address = digits.size() >= 4 && digits.front() == '0' && digits.back() == '0';
  const bool is_address = is_padded_address || same_word(digits.substr(0, 2), "0x");
  const auto number = parse_unsigned(digits, is_address ? 16 : 10);
  if (!ahead.follows_space() && (ahead.peek() == ':' || ahead.peek() == '.' || ahead.peek() == ')')) ahead.take(1);
  if (!number || !(ahead.follows_space() || ahead.at_end())) return;
  statement.body = ahead;
  if (!is_address) return;
  statement.address = number;
  take_debugger_offset(statement);
}

void take_label(Statement& statement) {
  Scanner ahead = statement.body;
  const std::string_view label = ahead.take_while(is_label_character);
  if (label.empty() || ahead.follows_space() || !ahead.accept(":")) return;
  if (!ahead.at_end() && !ahead.follows_space()) return;
  statement.label = label;
  statement.body = ahead;
}

bool take_address(Statement& statement) {
  const std::string_view digits = accept_hex_comment(statement.body);
  if (!digits.empty()) statement.address = parse_unsigned(digits, 16);
  return !digits.empty();
}

/// A /* comment */, a [note] or half a control code, when an instruction follows it.
void take_leading_remark(Statement& statement) {
  Scanner ahead = statement.body;
  const std::string_view closer = ahead.sees("/*") ? "*/" : ahead.sees("[") ? "]" : "";
  if (closer.empty() || ahead.rest().find(closer) == std::string_view::npos) return;
  const std::string_view remark = ahead.until(closer);
  if (Scanner code = ahead; accept_hex_comment(code).empty() && !looks_like_instruction(ahead)) return;
  statement.has_partial_control = same_word(remark.substr(0, 2), "[B") && remark.find(':') != std::string_view::npos;
  statement.body = ahead;
}

/// Returns whether a tool or an assembler has marked the line as an instruction.
bool take_address_and_control(Statement& statement) {
  bool marked = take_address(statement);
  statement.control = accept_control_prefix(statement.body);
  marked |= take_address(statement);
  take_leading_remark(statement);
  marked |= take_address(statement);
  return marked || statement.control;
}

Statement::Kind kind_of_body(Statement& statement, bool marked) {
  Scanner& body = statement.body;
  if (!marked && marks_gap(body)) return Statement::Kind::gap;
  if (body.sees(kEllipsis)) return marked ? Statement::Kind::gap : Statement::Kind::blank;
  if (at_comment_or_end(body) || body.peek() == ';') return Statement::Kind::blank;
  if (body.peek() == '.' && body.rest().size() > 1 && (is_letter(body.rest()[1]) || body.rest()[1] == '_')) {
    body.take(1);
    return Statement::Kind::directive;
  }
  if (marked || looks_like_instruction(body)) return Statement::Kind::instruction;
  // After an address, a known opcode is enough to mark an instruction.
  if (Scanner word = body; statement.address && is_known_opcode(upper_case(word.word())))
    return Statement::Kind::instruction;
  const std::string_view text = body.rest();
  const bool rule = std::all_of(text.begin(), text.end(), [](char c) { return c > 0 && !is_word_character(c); });
  return rule ? Statement::Kind::blank : Statement::Kind::prose;
}

}  // namespace

std::optional<std::uint64_t> accept_encoding_word(Scanner& scanner) {
  Scanner ahead = scanner;
  const std::string_view digits = accept_hex_comment(ahead);
  if (digits.size() != kWordDigits + 2) return std::nullopt;
  scanner = ahead;
  return parse_unsigned(digits);
}

Statement split_statement(const Line& line, const std::string& file) {
  Statement statement{Scanner(line, file)};
  take_pointers(statement.body);
  take_diff_mark(statement);
  for (int numbers = 0; numbers < 2 && !statement.address; ++numbers) {
    take_line_number(statement);
    take_pointers(statement.body);
  }
  if (Scanner ahead = statement.body; accept_encoding_word(ahead)) {
    statement.kind = Statement::Kind::word;
  } else if (is_fence(statement.body)) {
    statement.kind = Statement::Kind::fence;
  } else if (statement.body.accept("//## File")) {
    statement.kind = Statement::Kind::source_line;
  } else {
    take_label(statement);
    statement.kind = kind_of_body(statement, take_address_and_control(statement));
    if (statement.kind == Statement::Kind::prose) statement.label = {};
  }
  return statement;
}

std::optional<Statement> statement_after_semicolon(const Scanner& rest) {
  Statement statement{rest, Statement::Kind::instruction};
  if (take_address_and_control(statement))
    return at_comment_or_end(statement.body) ? std::nullopt : std::optional(statement);
  if (!looks_like_instruction(statement.body)) return std::nullopt;
  // Assemblers start a comment with a semicolon, and "; exit" is one.
  Scanner ahead = statement.body;
  const std::string_view first = ahead.word();
  const bool is_word = upper_case(first) != first && ahead.rest().find_first_of(",;") == std::string_view::npos;
  return is_word ? std::nullopt : std::optional(statement);
}

}  // namespace smsp
