// A launch's key `textures`, which says where the texels of each texture object and surface object lie.
#pragma once

#include "program/capture/field.hpp"
#include "sass/isa/launch.hpp"

namespace smsp {

/// Throws InputError.
TextureLayouts textures_of(const Field& launch);

nlohmann::json list_of(const TextureLayouts& textures);

}  // namespace smsp
