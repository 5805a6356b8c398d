#include "exec/compute/instructions/printf_format.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <optional>

namespace smsp::exec::computing {
namespace {

/// A width or a precision beyond this would only fill the host's memory.
constexpr int kWidestField = 1 << 16;

std::string_view take_any_of(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

int take_field(std::string_view& text, const PrintfArguments& arguments) {
  int field = 0;
  if (text.starts_with('*')) {
    text.remove_prefix(1);
    field = static_cast<int>(arguments.next(4));
  } else {
    const std::string_view digits = take_any_of(text, "0123456789");
    std::from_chars(digits.data(), digits.data() + digits.size(), field);
  }
  return std::clamp(field, -kWidestField, kWidestField);
}

/// What follows a percent sign.
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;

  /// The host's printf gets only a format that was put together here, for a value of the right type.
  template <typename Value>
  [[nodiscard]] std::string of(const std::string& type, Value value) const {
    const std::string format = "%" + flags + "*.*" + type;
    std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), width, precision, value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, format.c_str(), width, precision, value);
    return text;
  }
};

std::optional<std::string> take_conversion(std::string_view& rest, const PrintfArguments& arguments) {
  Conversion conversion{std::string(take_any_of(rest, "#0- +")), take_field(rest, arguments)};
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    conversion.precision = take_field(rest, arguments);
  }
  const std::string_view size = take_any_of(rest, "hlzjtL");
  if (rest.empty()) return std::nullopt;
  const std::string type(1, rest.front());
  rest.remove_prefix(1);
  const auto is_any_of = [&](std::string_view types) { return types.find(type) != std::string_view::npos; };
  if (type == "%") return "%";
  if (is_any_of("eEfFgGaA")) return conversion.of(type, std::bit_cast<double>(arguments.next(8)));
  if (type == "c") return conversion.of(type, static_cast<int>(arguments.next(4)));
  if (type == "p") return conversion.of(type, std::bit_cast<const void*>(arguments.next(8)));
  if (type == "s") {
    const std::uint64_t address = arguments.next(8);
    const std::size_t most = conversion.precision < 0 ? SIZE_MAX : conversion.precision;
    return conversion.of(type, (address == 0 ? "(null)" : arguments.text_at(address, most)).c_str());
  }
  if (!is_any_of("diouxX")) return std::nullopt;
  if (size.empty() || size == "h" || size == "hh") {
    return conversion.of(std::string(size) + type, static_cast<int>(arguments.next(4)));
  }
  return conversion.of("ll" + type, static_cast<long long>(arguments.next(8)));
}

}  // namespace

std::string printf_format(std::string_view format, const PrintfArguments& arguments) {
  std::string text;
  for (std::size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    const std::string_view written = format.substr(percent);
    format.remove_prefix(percent + 1);
    const std::optional<std::string> converted = take_conversion(format, arguments);
    text += converted.value_or(std::string(written.substr(0, written.size() - format.size())));
  }
  return text += format;
}

}  // namespace smsp::exec::computing
