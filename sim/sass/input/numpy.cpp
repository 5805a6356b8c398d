#include "sass/input/numpy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "sass/input/limits.hpp"
#include "sass/input/scanner.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

/// A Python literal. A dictionary's keys and values take turns among its items.
struct Literal {
  char opening = 0;  ///< its bracket, or 0 for a string, a number or a name
  std::string_view text;
  std::vector<Literal> items;
};

class NumpyHeader {
 public:
  NumpyHeader(std::string_view text, const std::string& path) : rest_(text), path_(path), root_(take_literal(0)) {
    if (root_.opening != '{' || root_.items.size() % 2 != 0) refuse_header("it is no dictionary");
  }

  /// The bytes that the array takes.
  [[nodiscard]] std::uint64_t array_bytes() const {
    const Literal& shape = value_of("shape");
    if (shape.opening == 0) refuse_header("its shape is no tuple");
    const std::string order = lower_case(std::string(value_of("fortran_order").text));
    if (order != "true" && order != "false") refuse_header("fortran_order is neither True nor False");
    const auto axes = std::ranges::count_if(shape.items, [&](const Literal& size) { return count_of(size) > 1; });
    if (order == "true" && axes > 1) {
      throw InputError({path_},
                       "the array is in Fortran order, so its bytes are not in the order of its indices; save "
                       "numpy.ascontiguousarray(array)");
    }
    return product(count_of(shape), bytes_of(value_of("descr")));
  }

 private:
  [[noreturn]] void refuse_header(std::string_view cause) const {
    throw InputError({path_}, fmt::format("the NumPy header cannot be read: {}", cause));
  }

  void skip_separators() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,:"), rest_.size())); }

  Literal take_literal(int depth) {
    constexpr int kDeepest = 32;
    constexpr std::string_view kOpenings = "{[(";
    constexpr std::string_view kClosings = "}])";
    if (depth > kDeepest) refuse_header("it nests too deeply");
    skip_separators();
    if (rest_.starts_with("u'")) rest_.remove_prefix(1);  // Python 2
    if (rest_.empty()) refuse_header("it is cut short");
    const char first = rest_.front();
    if (first == '\'' || first == '"') return take_string(first);
    if (const std::size_t bracket = kOpenings.find(first); bracket != std::string_view::npos) {
      Literal list{first};
      rest_.remove_prefix(1);
      for (skip_separators(); !rest_.starts_with(kClosings[bracket]); skip_separators()) {
        list.items.push_back(take_literal(depth + 1));
      }
      rest_.remove_prefix(1);
      return list;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,:}])"));
    if (word.empty()) refuse_header("its brackets do not match");
    rest_.remove_prefix(word.size());
    return {.text = word};
  }

  Literal take_string(char quote) {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) refuse_header("it is cut short");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return {.text = text};
  }

  [[nodiscard]] const Literal& value_of(std::string_view key) const {
    for (std::size_t index = root_.items.size(); index > 0; index -= 2) {
      if (root_.items[index - 2].text == key) return root_.items[index - 1];
    }
    refuse_header(fmt::format("it has no {}", key));
  }

  [[nodiscard]] std::uint64_t product(std::uint64_t first, std::uint64_t second) const {
    if (first != 0 && second > limits::kFileBytes / first) refuse_header("its array is larger than any file may be");
    return first * second;
  }

  /// Of a size, or of a tuple of sizes.
  [[nodiscard]] std::uint64_t count_of(const Literal& shape) const {
    if (shape.opening == 0) {
      const auto size = parse_unsigned(shape.text.substr(0, shape.text.find('L')));  // Python 2 writes 3L
      if (!size) refuse_header(fmt::format("'{:.20}' is no size", shape.text));
      return *size;
    }
    std::uint64_t count = 1;
    for (const Literal& size : shape.items) count = product(count, count_of(size));
    return count;
  }

  /// A struct is a list of fields, each with a name, a type and perhaps a shape. Its padding is among them.
  [[nodiscard]] std::uint64_t bytes_of(const Literal& type) const {
    if (type.opening == 0) return bytes_of_scalar(type.text);
    std::uint64_t bytes = 0;
    for (const Literal& field : type.items) {
      if (field.items.size() != 2 && field.items.size() != 3) refuse_header("a field lacks its name or its type");
      bytes += product(bytes_of(field.items[1]), field.items.size() == 3 ? count_of(field.items[2]) : 1);
    }
    return bytes;
  }

  /// A byte order, a letter for the kind, a size, and for a time its unit: <i4, |b1 or <M8[ns].
  [[nodiscard]] std::uint64_t bytes_of_scalar(std::string_view type) const {
    constexpr std::uint64_t kBytesOfCharacter = 4;
    const std::string_view code = type.substr(std::min(type.find_first_not_of("<>=|"), type.size()));
    if (code.starts_with('O')) throw InputError({path_}, "the array holds Python objects, not numbers");
    const std::optional<std::uint64_t> size = size_in(code);
    if (!size) refuse_header(fmt::format("the type '{:.20}' is unknown; save the array with numpy.save", type));
    if (type.starts_with('>') && (*size > 1 || code.starts_with('U')) && !code.starts_with('S') &&
        !code.starts_with('V')) {
      throw InputError(
          {path_},
          "the array is big-endian, and a GPU's memory is not; save array.astype(array.dtype.newbyteorder('<'))");
    }
    return product(*size, code.starts_with('U') ? kBytesOfCharacter : 1);
  }

  /// NumPy also reads a type's name, such as float32, and the letters of Python's struct module.
  static std::optional<std::uint64_t> size_in(std::string_view code) {
    constexpr int kBitsOfByte = 8;
    if (code.size() == 1) {
      for (const auto& [letters, bytes] : {std::pair("?bB", 1), {"hHe", 2}, {"iIf", 4}, {"qQd", 8}}) {
        if (std::string_view(letters).find(code.front()) != std::string_view::npos) return bytes;
      }
    }
    for (const std::string_view name : {"int", "uint", "float", "complex"}) {
      const auto bits = code.starts_with(name) ? parse_unsigned(code.substr(name.size())) : std::nullopt;
      if (bits) return *bits / kBitsOfByte;
    }
    if (code.find_first_of("biufcmMSUV") != 0) return std::nullopt;
    return parse_unsigned(code.substr(1, code.find('[') - 1));
  }

  std::string_view rest_;
  const std::string& path_;
  Literal root_;
};

}  // namespace

std::string numpy_elements(std::string bytes, const std::string& path) {
  constexpr int kNewestVersion = 3;
  constexpr std::size_t kLongestHeader = 1 << 20;
  const auto refuse = [&](std::string_view cause) { throw InputError({path}, cause); };
  // The version comes after the magic, and then the header's length: two bytes in version 1, and four from then on.
  const std::size_t length_at = kNumpyMagic.size() + 2;
  if (bytes.size() < length_at + 4) refuse("the NumPy header is cut short");
  const int version = static_cast<unsigned char>(bytes[kNumpyMagic.size()]);
  if (version < 1 || version > kNewestVersion) refuse(fmt::format("version {} of NumPy's format is unknown", version));
  const std::size_t width = version == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t byte = width; byte-- > 0;)
    length = length << 8 | static_cast<unsigned char>(bytes[length_at + byte]);
  const std::size_t start = length_at + width + length;
  if (start > bytes.size()) refuse("the NumPy header is cut short");
  if (length > kLongestHeader) refuse("the NumPy header is longer than 1 MiB");

  const std::uint64_t expected =
      NumpyHeader(std::string_view(bytes).substr(length_at + width, length), path).array_bytes();
  if (bytes.size() - start < expected)
    refuse(fmt::format("the array needs {} bytes, and the file has only {}", expected, bytes.size() - start));
  if (bytes.size() - start > expected) {
    refuse(fmt::format("the array needs {} bytes, and the file has {}; it holds a second array, or was copied as text",
                       expected, bytes.size() - start));
  }
  return bytes.erase(0, start);
}

}  // namespace smsp
