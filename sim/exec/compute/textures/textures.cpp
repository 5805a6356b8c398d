// The instructions that read a texture, or ask for its size.
#include <algorithm>
#include <vector>

#include "exec/compute/memory/access.hpp"
#include "exec/compute/textures/handle.hpp"
#include "exec/compute/textures/sampler.hpp"
#include "exec/values/formats.hpp"

namespace smsp::exec::computing {
namespace {

struct TextureRead {
  enum class Kind : std::uint8_t { sample, fetch, gather, size };

  Kind kind = Kind::sample;
  int dimensions = 1;
  bool of_cubes = false;
  int gathered_channel = 0;
  Source handle;
  Source layer;
  std::array<Source, 3> coordinates{};
  Source level;
  Source offsets;                                           ///< four bits for each axis
  std::array<Slot, 4> results{kSink, kSink, kSink, kSink};  ///< by channel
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

/// The channels that the mask asks for fill the second result's pair of registers, and then the first's.
Operation with_results(OperationDecoder& d, TextureRead read, std::array<Slot, 2> later, std::array<Slot, 2> earlier) {
  const std::array<Slot, 4> slots = {earlier[0], earlier[1], later[0], later[1]};
  const auto* slot = slots.begin();
  for_each_lane(d.at_end() ? 0xf : d.take().value & 0xf, [&](int channel) { read.results[channel] = *slot++; });
  if (!d.at_end()) return refuse(d);
  return [read](Warp& warp, LaneMask lanes) { read_texture(warp, read, lanes); };
}

/// The layer and the coordinates start at the first register, and the rest at the second. With .SCR they are all one
/// row, of which each register has half.
void assign_sources(const Decoder& d, TextureRead& read, bool layered, bool has_own_handle,
                    std::array<Register, 2> registers) {
  std::vector<Source*> row;
  if (layered) row.push_back(&read.layer);
  for (int axis = 0; axis < read.dimensions; ++axis) row.push_back(&read.coordinates[axis]);
  auto in_first = static_cast<int>(row.size());
  if (has_own_handle) row.push_back(&read.handle);
  if (d.has("LL")) row.push_back(&read.level);
  if (d.has("AOFFI")) row.push_back(&read.offsets);
  if (d.has("SCR")) in_first = static_cast<int>(row.size() + 1) / 2;
  for (int index = 0; index < std::ssize(row); ++index) {
    row[index]->slot = index < in_first ? slot_of(registers[0], index) : slot_of(registers[1], index - in_first);
  }
}

template <TextureRead::Kind Kind>
Operation decode_texture_read(OperationDecoder& d) {
  constexpr bool kGathers = Kind == TextureRead::Kind::gather;
  d.allow_only(kGathers ? "SCR NODEP R G B A" : "SCR NODEP NDV B LL LZ AOFFI");
  const std::array<Slot, 2> later = d.result_pair();
  const std::array<Slot, 2> earlier = d.result_pair();
  std::array<Register, 2> registers = {d.take().reg, {}};
  if (d.peek().kind == OperandKind::reg && d.peek().reg.file == RegisterFile::general) registers[1] = d.take().reg;
  const std::optional<Source> handle = take_handle(d);
  const std::string& shape = d.take().name;
  TextureRead read{.kind = Kind,
                   .dimensions = shape.ends_with("1D")   ? 1
                                 : shape.ends_with("2D") ? 2
                                                         : 3,
                   .of_cubes = shape.ends_with("CUBE"),
                   .handle = handle.value_or(Source{})};
  // A gather names its channel first. A second .B says that each lane has its handle.
  if (kGathers) read.gathered_channel = d.has("R") ? 0 : d.has("G") ? 1 : d.has("A") ? 3 : 2;
  // A kernel has no gradients from which to find a level, so it gets the most detailed, whatever the bias.
  if (Kind == TextureRead::Kind::sample && !d.has("LL") && !d.has("LZ"))
    read.level = Source::immediate(from_single(-32));
  assign_sources(d, read, shape.starts_with("ARRAY_"), !handle, registers);
  return with_results(d, read, later, earlier);
}

Operation decode_texture_query(OperationDecoder& d) {
  d.allow_only("SCR NODEP B");
  const std::array<Slot, 2> later = d.result_pair();
  const std::array<Slot, 2> earlier = d.result_pair();
  const Register first = d.take().reg;
  if (d.take().name != "TEX_HEADER_DIMENSION") return refuse(d);
  TextureRead read{
      .kind = TextureRead::Kind::size, .handle = {slot_of(first)}, .level = {slot_of(first, d.has("B") ? 1 : 0)}};
  if (!d.has("B")) read.handle = take_handle(d).value_or(Source{});
  return with_results(d, read, later, earlier);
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
