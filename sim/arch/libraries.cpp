#include "arch/libraries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "arch/shipped.hpp"
#include "arch/values.hpp"

namespace smsp {
namespace {

LibraryFits fits_of_h100() {
  constexpr std::string_view kSection = "libraries.";
  LibraryFits fits;
  for (const ShippedEntry& entry : std::ranges::find(shipped_files(), "h100", &ShippedFile::name)->entries) {
    if (!entry.key.starts_with(kSection)) continue;
    const std::string_view path = entry.key.substr(kSection.size());
    const std::size_t dot = path.rfind('.');
    fits[std::string(path.substr(0, dot))].emplace(path.substr(dot + 1), std::stoi(*entry.items.begin()));
  }
  return fits;
}

}  // namespace

std::shared_ptr<const LibraryFits> read_library_fits(Values& values) {
  static const auto shipped = std::make_shared<const LibraryFits>(fits_of_h100());
  if (values.children("libraries").empty()) return shipped;
  auto fits = std::make_shared<LibraryFits>(*shipped);
  for (auto& [family, numbers] : *fits) {
    for (auto& [name, number] : numbers)
      number =
          values.number(fmt::format("libraries.{}.{}", family, name), 1, Values::kMostCycles, static_cast<int>(number));
  }
  return fits;
}

}  // namespace smsp
