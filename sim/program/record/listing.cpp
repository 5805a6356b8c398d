#include "program/record/listing.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "sass/input/elf.hpp"
#include "sass/input/toolkit.hpp"

namespace smsp::record {
namespace {

bool is_wanted(std::string_view section, const std::string& kernel) {
  constexpr std::string_view kConstants = ".nv.constant";
  const bool of_all_kernels = section.starts_with(kConstants) && section.find('.', kConstants.size()) == section.npos;
  return section.starts_with(".text.") || section.ends_with('.' + kernel) || of_all_kernels;
}

}  // namespace

std::string cut_listing(std::istream& listing, const std::string& kernel) {
  constexpr std::string_view kHeading = "//--------------------- ";
  std::string kept;
  bool wanted = true;
  for (std::string line; std::getline(listing, line);) {
    if (line.starts_with(kHeading)) {
      wanted = is_wanted(line.substr(kHeading.size(), line.find(' ', kHeading.size()) - kHeading.size()), kernel);
    }
    if (wanted) kept.append(line).push_back('\n');
  }
  return kept;
}

std::string without_initializers(std::string image) {
  // From sm_100 on, a cubin holds each of the first two again under a longer name.
  constexpr auto kEndings = std::to_array<std::string_view>({".nv.constant3", ".nv.global.init", ".nv.constant.user"});
  const elf::File file(image);
  for (const Elf64_Shdr& section : file.sections) {
    const std::string name = file.name_of(section);
    const bool is_relocation = name.find(".rel") != std::string::npos;
    const bool has_values = std::ranges::any_of(kEndings, [&](std::string_view end) { return name.ends_with(end); }) ||
                            name.find("nv_debug_ptx_txt") != std::string::npos;
    if (!has_values || is_relocation || section.sh_type == SHT_NOBITS) continue;
    std::fill_n(image.data() + section.sh_offset, file.content_of(section).size(), '\0');
  }
  return image;
}

std::string listing_of(const std::filesystem::path& cubin, const std::string& kernel) {
  ScratchFolder scratch(kernel);
  std::ifstream listing(disassemble(cubin, Form::binary, {.kernel = kernel}, scratch).listing);
  // On a full disk nvdisasm stops writing and still succeeds, so one more line has to fit.
  if (!(std::ofstream(scratch.output(), std::ios::app) << '\n' << std::flush)) {
    throw InputError({scratch.folder().parent_path()}, std::generic_category().message(errno));
  }
  return cut_listing(listing, kernel);
}

}  // namespace smsp::record
