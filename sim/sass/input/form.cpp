#include "sass/input/form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "sass/input/scanner.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr std::array<std::string_view, 8> kFormNames = {"listing", "nsight", "trace",   "cuda",
                                                        "ptx",     "binary", "ncu-rep", "traceg"};

}  // namespace

std::string_view name_of(Form form) { return kFormNames.at(static_cast<std::size_t>(form)); }

std::optional<Form> form_asked_for(const ReadOptions& options) {
  if (!options.form) return std::nullopt;
  const auto* const found = std::find(kFormNames.begin(), kFormNames.end(), *options.form);
  if (found != kFormNames.end()) return static_cast<Form>(found - kFormNames.begin());
  throw InputError(fmt::format(
      "unknown form '{}': give listing (SASS from any tool), nsight, trace, cuda, ptx, binary, ncu-rep or traceg",
      *options.form));
}

std::optional<Form> form_of_file(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".cu") return Form::cuda;
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  if (magic == std::string_view("NVR\0", 4)) return Form::ncu_report;
  const bool binary = is_one_of(magic, {"\177ELF", "!<ar", "\x50\xed\x55\xba"});  // the last is a bare fat binary
  return binary ? std::optional(Form::binary) : std::nullopt;
}

}  // namespace smsp
