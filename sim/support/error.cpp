#include "support/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace smsp {
namespace {

/// The part of a line around a column, with a caret under it. Control characters would move the caret or the terminal.
std::string excerpt(std::string_view text, int column) {
  constexpr std::size_t kReach = 100;
  const std::size_t caret = std::min<std::size_t>(std::max(column, 1) - 1, text.size());
  const std::size_t first = caret > kReach ? caret - kReach : 0;
  std::string shown(text.substr(first, caret - first + kReach));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return fmt::format("\n{}\n{:>{}}", shown, '^', caret - first + 1);
}

std::string describe(const Location& where, std::string_view cause, std::string_view text) {
  std::string message = where.file;
  if (where.line > 0) message += fmt::format(":{}", where.line);
  if (where.line > 0 && where.column > 0) message += fmt::format(":{}", where.column);
  message += fmt::format(": {}", cause);
  return text.empty() ? message : message + excerpt(text, where.column);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Leaving out the first parts of a dotted name counts as one edit.
std::size_t distance_to_name(std::string_view word, std::string_view name) {
  std::size_t least = edit_distance(word, name);
  for (auto dot = name.find('.', 1); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    const std::size_t distance = edit_distance(word, name.substr(dot + 1));
    if (2 * distance < word.size()) least = std::min(least, distance + 1);
  }
  return least;
}

}  // namespace

InputError::InputError(const Location& where, std::string_view cause, std::string_view text)
    : std::runtime_error(describe(where, cause, text)), message_(cause), where_(where) {}

std::string suggest_nearest(std::string_view word, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestCompared = 64;
  if (candidates.empty()) return "";
  word = word.substr(0, kLongestCompared);
  const auto nearest = std::min_element(candidates.begin(), candidates.end(), [&](const auto& a, const auto& b) {
    return distance_to_name(word, a) < distance_to_name(word, b);
  });
  return fmt::format("; did you mean {}?", *nearest);
}

}  // namespace smsp
