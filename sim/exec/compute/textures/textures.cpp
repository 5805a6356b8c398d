// The instructions that read a texture, or ask for its size.
#include <algorithm>

#include "exec/compute/memory/access.hpp"
#include "exec/compute/textures/handle.hpp"
#include "exec/compute/textures/sampler.hpp"
#include "exec/values/formats.hpp"
#include "exec/values/texel_operands.hpp"

namespace smsp::exec::computing {
namespace {

struct TextureRead : TextureOperands {
  enum class Kind : std::uint8_t { sample, fetch, gather, size };

  Kind kind = Kind::sample;
  int gathered_channel = 0;
};

/// The card gives zeros for an image that is laid out otherwise than the instruction expects.
bool suits(const TextureRead& read, const Image& image) {
  const Image::Shape shape = image.shape;
  return (shape == Image::Shape::linear) ==
             (read.kind == TextureRead::Kind::fetch && read.dimensions == 1 && read.layer.slot == kZero) &&
         (shape == Image::Shape::volume) == (read.dimensions == 3 && !read.of_cubes) &&
         (shape == Image::Shape::cubes) == read.of_cubes;
}

/// Layers of one row count as a height.
Texel sizes_of(const Image& image, Word level) {
  const auto [width, height, depth] = image.level(std::min(level, image.levels - 1)).extent;
  if (image.shape == Image::Shape::linear) return {width};
  if (image.shape == Image::Shape::layers && image.extent[1] == 1) return {width, depth, 0, image.levels};
  return {width, height, image.shape == Image::Shape::plane ? 0 : depth, image.levels};
}

Texel read_lane(const TextureRead& read, const Texture& texture, const Sampler& sampler, const Registers& registers,
                int lane) {
  const auto word = [&](const Source& source) { return registers.read(source, lane); };
  const Image& image = texture.image;
  if (read.kind == TextureRead::Kind::size) return sizes_of(image, word(read.level));
  if (!suits(read, image)) return {};
  TexturePoint point{.layer = word(read.layer), .level = to_single(word(read.level))};
  std::array<std::int64_t, 3> index{0, 0, std::min(point.layer, image.extent[2] - 1)};
  for (int axis = 0; axis < read.dimensions; ++axis) {
    point.at[axis] = to_single(word(read.coordinates[axis]));
    point.offset[axis] = as_signed(word(read.offsets) << (28 - 4 * axis)) >> 28;
    index[axis] = std::int64_t{as_signed(word(read.coordinates[axis]))} + point.offset[axis];
  }
  if (read.kind == TextureRead::Kind::fetch) return sampler.fetch(index, word(read.level));
  return read.kind == TextureRead::Kind::gather ? sampler.gather(point, read.gathered_channel) : sampler.sample(point);
}

void read_texture(Warp& warp, const TextureRead& read, LaneMask lanes) {
  std::array<LaneWords, 4> channels{};
  for_each_object(warp, read.handle, lanes, [&](const Texture& texture, LaneMask alike) {
    const Image& image = texture.image;
    if (image.bytes() == 0) return;
    const Sampler sampler(texture,
                          find_bytes(warp, first_lane(alike), Space::global, image.address, image.bytes(), Use::read));
    for_each_lane(alike, [&](int lane) {
      const Texel texel = read_lane(read, texture, sampler, warp.registers, lane);
      for (int channel = 0; channel < 4; ++channel) channels[channel][lane] = texel[channel];
    });
  });
  for (int channel = 0; channel < 4; ++channel) {
    warp.registers.write(read.results[channel], channels[channel], kAllLanes, lanes);
  }
}

Operation operation_for(OperationDecoder& d, const TextureRead& read) {
  if (!d.at_end()) return refuse(d);
  return [read](Warp& warp, LaneMask lanes) { read_texture(warp, read, lanes); };
}

template <TextureRead::Kind Kind>
Operation decode_texture_read(OperationDecoder& d) {
  constexpr bool kGathers = Kind == TextureRead::Kind::gather;
  d.allow_only(kGathers ? "SCR NODEP R G B A" : "SCR NODEP NDV B LL LZ AOFFI");
  TextureRead read{take_texture_operands(d), Kind};
  // A gather names its channel first. A second .B says that each lane has its handle.
  if (kGathers) read.gathered_channel = d.has("R") ? 0 : d.has("G") ? 1 : d.has("A") ? 3 : 2;
  // A kernel has no gradients from which to find a level, so it gets the most detailed, whatever the bias.
  if (Kind == TextureRead::Kind::sample && !d.has("LL") && !d.has("LZ"))
    read.level = Source::immediate(from_single(-32));
  return operation_for(d, read);
}

Operation decode_texture_query(OperationDecoder& d) {
  d.allow_only("SCR NODEP B");
  const std::array<Slot, 2> later = d.result_pair();
  const std::array<Slot, 2> earlier = d.result_pair();
  const Register first = d.take().reg;
  if (d.take().name != "TEX_HEADER_DIMENSION") return refuse(d);
  TextureRead read{{.handle = {slot_of(first)}, .level = {slot_of(first, d.has("B") ? 1 : 0)}},
                   TextureRead::Kind::size};
  if (!d.has("B")) read.handle = take_handle(d).value_or(Source{});
  read.results = take_channels(d, later, earlier);
  return operation_for(d, read);
}

}  // namespace

std::span<const OperationSemantics> texture_operations() {
  static constexpr auto kTable = std::to_array<OperationSemantics>({
      {"TEX", decode_texture_read<TextureRead::Kind::sample>},
      {"TLD", decode_texture_read<TextureRead::Kind::fetch>},
      {"TLD4", decode_texture_read<TextureRead::Kind::gather>},
      {"TXQ", decode_texture_query},
  });
  return kTable;
}

}  // namespace smsp::exec::computing
