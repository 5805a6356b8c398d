#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace smsp {

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string decimal(double number) {
  if (number >= 1000) return grouped(std::llround(number));
  auto text = fmt::format("{:.{}f}", number, number < 10 ? 2 : 1);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string factor(double number) { return fmt::format("{:.{}f}", number, std::abs(number - 1) < 0.05 ? 3 : 2); }

std::string percent(double share, int decimals) { return fmt::format("{:.{}f}%", 100 * share, decimals); }

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return joined(items, "");
  return joined({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

std::string short_kernel_name(std::string_view demangled, std::size_t most) {
  // What lies in brackets goes, and so do the return type and the namespaces before the name.
  std::string name;
  int depth = 0;
  for (const char letter : demangled) {
    depth += letter == '<' || letter == '(' ? 1 : 0;
    if (depth == 0) name += letter;
    if (depth == 0 && (letter == ' ' || letter == ':')) name.clear();
    depth -= depth > 0 && (letter == '>' || letter == ')') ? 1 : 0;
  }
  if (name.empty()) name = demangled;
  return name.size() <= most ? name : name.substr(0, most - 3) + "...";
}

std::pair<std::string, std::string> split_assignment(std::string_view option, std::string_view text,
                                                     std::string_view shape) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    throw InputError(fmt::format("{}: expected {}, got '{}'", option, shape, text));
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

void append_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  for (const auto& item : more) {
    if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
  }
}

}  // namespace smsp
