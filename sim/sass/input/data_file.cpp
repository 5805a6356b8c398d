#include "sass/input/data_file.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "sass/input/limits.hpp"
#include "sass/input/numpy.hpp"
#include "sass/input/scanner.hpp"
#include "sass/input/whole_file.hpp"
#include "support/error.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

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
