#include "sass/input/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/error.hpp"

namespace smsp {

std::string upper_case(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), to_upper);
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  if (same_word(text.substr(0, 2), "0x")) {
    text.remove_prefix(2);
    base = 16;
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

Scanner::Scanner(const Line& line, const std::string& file, std::size_t begin, std::size_t end)
    : line_(&line), file_(&file), position_(begin), taken_(begin), end_(end) {
  take(0);
}

std::string_view Scanner::since(const Scanner& earlier) const {
  return text().substr(earlier.position_, std::max(taken_, earlier.position_) - earlier.position_);
}

std::string_view Scanner::take(std::size_t count) {
  const std::string_view part = rest().substr(0, count);
  position_ += part.size();
  if (!part.empty()) taken_ = position_;
  position_ += std::ranges::find_if_not(rest(), is_space) - rest().begin();
  return part;
}

std::string_view Scanner::token() {
  return take_while([](char c) { return !is_space(c); });
}

std::string_view Scanner::until(std::string_view closer) {
  const std::size_t count = rest().find(closer);
  if (count == std::string_view::npos) fail(fmt::format("'{}' is missing after this", closer));
  return take(count + closer.size()).substr(0, count);
}

bool Scanner::accept_word(std::string_view token) {
  return (rest().size() <= token.size() || !is_word_character(rest()[token.size()])) && accept(token);
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("expected '{}'", token));
}

void Scanner::fail(std::string_view cause) const {
  const bool foreign = static_cast<unsigned char>(peek()) >= 0x80;
  throw InputError(
      {*file_, line(), column()},
      fmt::format("{}{}", cause,
                  foreign ? ", and found a character outside ASCII: retype it, or save the file as UTF-8" : ""),
      text());
}

}  // namespace smsp
