#include "program/record/listing.hpp"

#include <fstream>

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

std::string listing_of(const std::filesystem::path& cubin, const std::string& kernel) {
  ScratchFolder scratch(kernel);
  std::ifstream listing(disassemble(cubin, Form::binary, {.kernel = kernel}, scratch).listing);
  return cut_listing(listing, kernel);
}

}  // namespace smsp::record
