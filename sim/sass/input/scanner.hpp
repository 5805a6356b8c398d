// A cursor over one line. It passes over white space, ignores case, and fails with a caret.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sass/input/lines.hpp"

namespace smsp {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_word_character(char c) { return is_digit(c) || is_letter(c) || c == '_'; }
constexpr bool is_label_character(char c) { return is_word_character(c) || c == '.' || c == '$'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
constexpr bool same_word(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_upper(x) == to_upper(y); });
}
/// The whole of `text` as a number. A leading 0x makes it hexadecimal.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

/// Cheap to copy, which is how a caller looks ahead.
class Scanner {
 public:
  Scanner(const Line& line, const std::string& file) : Scanner(line, file, 0, line.text.size()) {}
  /// Over the part [begin, end) of the line.
  Scanner(const Line& line, const std::string& file, std::size_t begin, std::size_t end);

  [[nodiscard]] bool at_end() const { return position_ == end_; }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : line_->text[position_]; }
  [[nodiscard]] std::string_view rest() const { return {line_->text.data() + position_, end_ - position_}; }
  /// The whole line.
  [[nodiscard]] std::string_view text() const { return line_->text; }
  [[nodiscard]] int line() const { return line_->number; }
  [[nodiscard]] int column() const { return static_cast<int>(position_) + 1; }
  /// Whether white space parts the next character from the last one taken.
  [[nodiscard]] bool follows_space() const { return position_ > taken_; }
  /// Whether a tab or several spaces do, as between columns.
  [[nodiscard]] bool is_set_apart() const {
    return position_ > taken_ + 1 || (follows_space() && line_->text[taken_] == '\t');
  }
  /// What has been taken since the cursor stood at `earlier`.
  [[nodiscard]] std::string_view since(const Scanner& earlier) const;
  [[nodiscard]] bool sees(std::string_view token) const {
    return token.size() <= end_ - position_ && same_word({rest().data(), token.size()}, token);
  }

  std::string_view take(std::size_t count);
  template <typename Predicate>
  std::string_view take_while(Predicate belongs) {
    const std::string_view ahead = rest();
    std::size_t count = 0;
    while (count < ahead.size() && belongs(ahead[count])) ++count;
    return take(count);
  }
  std::string_view word() { return take_while(is_word_character); }
  /// Everything up to the next white space.
  std::string_view token();
  /// Everything before `closer`, which is taken too.
  std::string_view until(std::string_view closer);
  bool accept(std::string_view token) {
    if (!sees(token)) return false;
    take(token.size());
    return true;
  }
  /// As `accept`, but the token must not run on into a longer word.
  bool accept_word(std::string_view token);
  void expect(std::string_view token);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  const Line* line_;
  const std::string* file_;
  std::size_t position_;
  std::size_t taken_;
  std::size_t end_;
};

}  // namespace smsp
