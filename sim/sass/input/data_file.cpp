#include "sass/input/data_file.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "sass/input/limits.hpp"
#include "sass/input/scanner.hpp"
#include "sass/input/whole_file.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr std::string_view kNumpyMagic = "\x93NUMPY";

/// The text of a key's value in the header, which is a Python dictionary.
std::string_view numpy_value(std::string_view header, std::string_view key, char opening, char closing) {
  const std::size_t at = header.find(key);
  const std::size_t begin = at == std::string_view::npos ? at : header.find(opening, header.find(':', at));
  if (begin == std::string_view::npos) return {};
  return header.substr(begin + 1, header.find(closing, begin + 1) - begin - 1);
}

std::string numpy_elements(std::string bytes, const std::string& path) {
  const auto refuse = [&](std::string_view cause) { throw InputError({path}, cause); };
  // The version comes after the magic, and then the header's length: two bytes in version 1, and four from then on.
  const std::size_t length_at = kNumpyMagic.size() + 2;
  if (bytes.size() < length_at + 4) refuse("the NumPy header is cut short");
  const std::size_t width = bytes[kNumpyMagic.size()] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t byte = width; byte-- > 0;)
    length = length << 8 | static_cast<unsigned char>(bytes[length_at + byte]);
  const std::size_t start = length_at + width + length;
  if (start > bytes.size()) refuse("the NumPy header is cut short");

  const std::string_view header = std::string_view(bytes).substr(length_at + width, length);
  // An array of structs has a list of fields, each with a type of its own, in place of one type.
  const bool has_fields = header.find("[(") != std::string_view::npos;
  const std::string_view type = has_fields ? "" : numpy_value(header, "'descr'", '\'', '\'');
  if (header.find("'>") != std::string_view::npos)
    refuse("the array is big-endian, and a GPU's memory is not; save array.astype(array.dtype.newbyteorder('<'))");
  if (header.find("'|O'") != std::string_view::npos) refuse("the array holds Python objects, not numbers");
  if (trimmed(numpy_value(header, "'fortran_order'", ':', ',')) == "True") {
    refuse(
        "the array is in Fortran order, so its bytes are not in the order of its indices; save "
        "numpy.ascontiguousarray(array)");
  }
  std::uint64_t expected = type.size() > 2 && type[1] != 'U' ? parse_unsigned(type.substr(2)).value_or(0) : 0;
  for (std::string_view shape = numpy_value(header, "'shape'", '(', ')'); !trimmed(shape).empty();) {
    const std::size_t comma = std::min(shape.find(','), shape.size() - 1);
    expected *= parse_unsigned(trimmed(shape.substr(0, shape.find(',')))).value_or(0);
    shape.remove_prefix(comma + 1);
  }
  if (bytes.size() - start < expected)
    refuse(fmt::format("the array needs {} bytes, and the file has only {}", expected, bytes.size() - start));
  if (expected > 0 && bytes.size() - start > expected) {
    refuse(fmt::format("the array needs {} bytes, and the file has {}; it holds a second array, or was copied as text",
                       expected, bytes.size() - start));
  }
  return bytes.erase(0, start);
}

/// The bytes of these files are not the numbers that they hold, so passing them on would silently give wrong data. A
/// .txt file with words in it may well be the input of a kernel that works on text.
void refuse_encoded_numbers(std::string_view bytes, const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  const bool has_only_numbers = bytes.find_first_not_of("0123456789+-.eE,; \t\r\n\ufeff") == std::string_view::npos;
  const bool is_text = is_one_of(extension, {".csv", ".tsv", ".json"}) || (extension == ".txt" && has_only_numbers);
  if (is_text || is_one_of(extension, {".gz", ".xz", ".zip", ".xlsx", ".pt", ".pth", ".pkl", ".safetensors"})) {
    throw InputError({path},
                     fmt::format("is {}, not a buffer's raw bytes; write the array with numpy.save, in the type "
                                 "that the kernel reads, or rename the file to .bin to pass its bytes as they are",
                                 is_text ? "text" : "an archive"));
  }
}

}  // namespace

Content read_data_file(const std::string& path) {
  std::string bytes = read_whole_file(path, limits::kFileBytes);
  if (bytes.starts_with(kNumpyMagic)) {
    bytes = numpy_elements(std::move(bytes), path);
  } else if (boost::iends_with(path, ".npy") || boost::iends_with(path, ".npz")) {
    throw InputError({path}, "is not a single NumPy array; write one with numpy.save");
  } else if (!bytes.empty()) {
    refuse_encoded_numbers(bytes, path);
  }
  if (bytes.empty()) throw InputError({path}, "holds no data");
  return std::make_shared<const std::string>(std::move(bytes));
}

}  // namespace smsp
