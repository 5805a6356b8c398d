#include "arch/libraries.hpp"

#include <algorithm>
#include <string_view>

#include "arch/shipped.hpp"
#include "arch/values.hpp"

namespace smsp {

std::shared_ptr<const LibraryFits> read_library_fits(Values& values) {
  constexpr std::string_view kSection = "libraries.";
  auto fits = std::make_shared<LibraryFits>();
  for (const ShippedEntry& entry : std::ranges::find(shipped_files(), "h100", &ShippedFile::name)->entries) {
    if (!entry.key.starts_with(kSection)) continue;
    const std::string_view path = entry.key.substr(kSection.size());
    const std::size_t dot = path.rfind('.');
    (*fits)[std::string(path.substr(0, dot))][std::string(path.substr(dot + 1))] =
        values.number_or_h100s(std::string(entry.key), 1);
  }
  return fits;
}

}  // namespace smsp
