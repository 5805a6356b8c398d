// The instructions that read, write and update the bytes of a surface.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "exec/compute/memory/access.hpp"
#include "exec/compute/memory/update.hpp"
#include "exec/compute/textures/handle.hpp"
#include "exec/values/lanewise.hpp"
#include "exec/values/texel_operands.hpp"

namespace smsp::exec::computing {
namespace {

struct SurfaceAccess : SurfaceOperands {
  /// In the order of cudaSurfaceBoundaryMode.
  enum class Boundary : std::uint8_t { zero, clamp, trap };

  Use use = Use::read;
  Update update;
  Boundary boundary = Boundary::clamp;
};

/// Null for a place outside the surface that is ignored.
std::byte* find_texel(Warp& warp, const SurfaceAccess& access, const Image& image, int lane) {
  std::array<std::int64_t, 3> at{};
  for (int axis = 0; axis < 3; ++axis) at[axis] = as_signed(warp.registers.read(access.coordinates[axis], lane));
  at[0] *= access.x_unit;
  if (image.shape != Image::Shape::volume) at[2] = static_cast<Word>(at[2]);  // a layer has no sign
  if (at[0] % access.bytes != 0) {
    warp.fail(Fault::misaligned_address, lane,
              fmt::format("uses a surface at byte {} of a row, which is no multiple of {}", at[0], access.bytes));
  }
  const std::array<std::int64_t, 3> last = {
      static_cast<std::int64_t>(image.row_bytes() / access.bytes - 1) * access.bytes, image.extent[1] - 1,
      image.extent[2] - 1};
  std::array<std::int64_t, 3> inside{};
  for (int axis = 0; axis < 3; ++axis) inside[axis] = std::min(std::max<std::int64_t>(at[axis], 0), last[axis]);
  if (inside != at || last[0] < 0) {
    if (access.boundary == SurfaceAccess::Boundary::trap) {
      warp.fail(Fault::illegal_address, lane,
                fmt::format("uses byte {} of row {} of slice {}, outside a surface of {} bytes by {} by {}", at[0],
                            at[1], at[2], image.row_bytes(), image.extent[1], image.extent[2]));
    }
    if (access.boundary == SurfaceAccess::Boundary::zero || last[0] < 0) return nullptr;
  }
  const std::uint64_t address = image.address + image.offset_of(0, inside[1], inside[2]) + inside[0];
  return find_bytes(warp, lane, Space::global, address, access.bytes, access.use);
}

void access_surface(Warp& warp, const SurfaceAccess& access, LaneMask lanes) {
  const int words = std::max(access.bytes / 4, 1);
  std::array<LaneWords, 4> loaded{};
  for_each_object(warp, access.handle, lanes, [&](const Texture& surface, LaneMask alike) {
    for_each_lane(alike, [&](int lane) {
      std::byte* const texel = find_texel(warp, access, surface.image, lane);
      if (texel == nullptr) return;
      std::array<Word, 4> value{};
      if (access.use == Use::read) {
        std::memcpy(value.data(), texel, access.bytes);
        for (int word = 0; word < words; ++word) loaded[word][lane] = value[word];
        return;
      }
      for (int word = 0; word < words; ++word) value[word] = warp.registers.word(slot_of(access.data, word), lane);
      if (access.use == Use::write) std::memcpy(texel, value.data(), access.bytes);
      if (access.use == Use::update)
        access.update.apply(texel, reinterpret_cast<const std::byte*>(value.data()), access.bytes);
    });
  });
  for (int word = 0; word < words && access.use == Use::read; ++word) {
    warp.registers.write(result_slot_of(access.data, word), loaded[word], kAllLanes, lanes);
  }
}

template <Use How>
Operation decode_surface_access(OperationDecoder& d) {
  using Boundary = SurfaceAccess::Boundary;
  d.allow_only(
      "D BA 1D 2D 3D 1D_ARRAY 2D_ARRAY U8 U16 S32 64 U64 S64 128 IGN TRAP CONSTANT STRONG CTA SM GPU SYS "
      "EF EL LU EU NA ADD MIN MAX AND OR XOR");
  const Boundary boundary = d.has("IGN") ? Boundary::zero : d.has("TRAP") ? Boundary::trap : Boundary::clamp;
  const SurfaceAccess access{take_surface_operands(d), How, update_of(d.instruction).value_or(Update{}), boundary};
  if (!d.at_end()) return refuse(d);
  return [access](Warp& warp, LaneMask lanes) { access_surface(warp, access, lanes); };
}

}  // namespace

std::span<const OperationSemantics> surface_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"SULD", decode_surface_access<Use::read>},
      {"SUST", decode_surface_access<Use::write>},
      {"SURED", decode_surface_access<Use::update>},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
