#include "program/capture/textures.hpp"

#include <limits>

namespace smsp {

TextureLayouts textures_of(const Field& launch) {
  constexpr std::uint64_t kWidestTexel = 16;
  constexpr std::uint64_t kHighestAddress = std::uint64_t{1} << 57;
  constexpr double kLargestImage = 0x1p48;
  static const std::vector<std::string> kKeys = {"object", "address", "extent", "pitch", "texel_bytes", "normalized"};
  TextureLayouts textures;
  for (const Field& field : launch.items_of("textures")) {
    field.expect_keys(kKeys);
    const Dim3 extent = field["extent"].shape();
    if (1.0 * extent.x * extent.y * extent.z > kLargestImage) field["extent"].refuse("no GPU holds so many texels");
    TextureLayout layout{field["address"].count(0, kHighestAddress), {extent.x, extent.y, extent.z}};
    if (const auto pitch = field.find("pitch")) layout.pitch = pitch->count(0, Field::kMostInt);
    if (const auto bytes = field.find("texel_bytes")) layout.texel_bytes = bytes->count(1, kWidestTexel);
    if (const auto normalised = field.find("normalized")) layout.normalised = normalised->flag();
    const Field object = field["object"];
    if (!textures.emplace(object.count(0, std::numeric_limits<std::uint32_t>::max()), layout).second)
      object.refuse("this object is listed twice");
  }
  return textures;
}

nlohmann::json list_of(const TextureLayouts& textures) {
  nlohmann::json list = nlohmann::json::array();
  for (const auto& [object, layout] : textures) {
    list.push_back({{"object", object},
                    {"address", fmt::format("{:#x}", layout.address)},
                    {"extent", layout.extent},
                    {"pitch", layout.pitch},
                    {"texel_bytes", layout.texel_bytes},
                    {"normalized", layout.normalised}});
  }
  return list;
}

}  // namespace smsp
