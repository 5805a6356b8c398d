#include "exec/compute/textures/sampler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "exec/values/formats.hpp"

namespace smsp::exec::computing {
namespace {

/// Positions and weights have eight bits of fraction.
constexpr int kFractionBits = 8;
constexpr int kWholeWeight = 1 << kFractionBits;

int fraction_of(std::int64_t position) { return static_cast<int>(position & (kWholeWeight - 1)); }

/// The part of a weight that goes to the second of two texels.
int share_of(int weight, std::int64_t position, bool half_goes_up = true) {
  return (weight * fraction_of(position) + kWholeWeight / 2 - (half_goes_up ? 0 : 1)) >> kFractionBits;
}

/// The face that a direction points at, with the normalised coordinates on it.
TexturePoint on_face(TexturePoint point) {
  const auto [x, y, z] = point.at;
  const int axis = std::abs(z) >= std::max(std::abs(x), std::abs(y)) ? 2 : std::abs(y) >= std::abs(x) ? 1 : 0;
  const int face = 2 * axis + (point.at[axis] < 0 ? 1 : 0);
  // The compiler has scaled the direction so that it ends on the cube.
  point.at = {(std::array{-z, z, x, x, x, -x}[face] + 1) / 2, (std::array{-y, -y, z, -z, -y, -y}[face] + 1) / 2, 0};
  point.layer = 6 * point.layer + face;
  return point;
}

double largest_integer(const Image& image) {
  return (std::uint64_t{1} << (8 * image.channel_bytes - (image.kind == ChannelKind::signed_integer ? 1 : 0))) - 1;
}

Word channel_bits(const Image& image, const std::byte* texel, int channel) {
  const std::byte* place = texel + std::ptrdiff_t{channel} * image.channel_bytes;
  Word bits = 0;
  switch (image.channel_bytes) {
    case 1: std::memcpy(&bits, place, 1); break;
    case 2: std::memcpy(&bits, place, 2); break;
    default: std::memcpy(&bits, place, 4); break;
  }
  return bits;
}

/// Extends a channel to a word: an integer with its sign, and FP16 as FP32.
Word widened(const Image& image, Word bits) {
  if (image.kind == ChannelKind::floating) return image.channel_bytes == 2 ? from_single(kFp16.decode(bits)) : bits;
  const int unused = 32 - 8 * image.channel_bytes;
  return image.kind == ChannelKind::signed_integer ? as_signed(bits << unused) >> unused : bits << unused >> unused;
}

/// The border is stored in the texture's own format, with halves rounded toward zero.
Word border_bits(const Texture& texture, int channel) {
  const Image& image = texture.image;
  const float colour = to_single(texture.border_bits[channel]);
  if (image.kind == ChannelKind::floating && image.channel_bytes == 2) return kFp16.encode(colour);
  if (!texture.normalised_values) return texture.border_bits[channel];
  const float least = image.kind == ChannelKind::signed_integer ? -1 : 0;
  const float scaled = std::min(1.0F, std::max(least, colour)) * static_cast<float>(largest_integer(image));
  return static_cast<std::int32_t>(std::copysign(std::ceil(std::abs(scaled) - 0.5F), scaled));
}

/// sRGB is for colours of eight bits. The last of two or four channels is an opacity.
bool is_srgb(const Texture& texture, int channel) {
  const Image& image = texture.image;
  return texture.srgb && texture.normalised_values && image.kind == ChannelKind::unsigned_integer &&
         image.channel_bytes == 1 && channel < std::max(image.channels - 1, 1);
}

double from_srgb(double value) { return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4); }

/// The greatest power of two that is not above a number's size.
double leading_power(double value) { return std::bit_cast<double>(std::bit_cast<Wide>(value) & Wide{0x7ff} << 52); }

}  // namespace

/// Only normalised coordinates wrap or mirror.
AddressMode Sampler::address_mode(int axis) const {
  const AddressMode mode = texture_.address_modes[axis];
  return texture_.normalised_coordinates || mode == AddressMode::border ? mode : AddressMode::clamp;
}

/// A position `between_texels` counts from the centre of the first texel, and any other from its edge.
Sampler::Position Sampler::locate(const Image& image, TexturePoint point, bool between_texels) const {
  constexpr double kFarthest = 0x1p52;
  const bool cubes = image.shape == Image::Shape::cubes;
  point.layer = std::min(point.layer, image.extent[2] / (cubes ? 6 : 1) - 1);
  if (cubes) point = on_face(point);
  const bool normalised = texture_.normalised_coordinates || texture_.image.levels > 1 || cubes;
  Position position{0, 0, std::int64_t{point.layer} << kFractionBits};
  for (int axis = 0; axis < (image.shape == Image::Shape::volume ? 3 : 2); ++axis) {
    const double texels = double{point.at[axis]} * (normalised ? image.extent[axis] : 1) + point.offset[axis];
    const double steps = std::isnan(texels) ? 0 : std::clamp(texels * kWholeWeight, -kFarthest, kFarthest);
    position[axis] = static_cast<std::int64_t>(std::floor(between_texels ? steps + 0.5 - kWholeWeight / 2.0 : steps));
  }
  return position;
}

/// Null for the border.
const std::byte* Sampler::find(const Image& image, std::array<std::int64_t, 3> index) const {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t size = image.extent[axis];
    std::int64_t& at = index[axis];
    if (at >= 0 && at < size) continue;
    const std::int64_t in_two_turns = (at % (2 * size) + 2 * size) % (2 * size);
    switch (address_mode(axis)) {
      case AddressMode::wrap: at = in_two_turns % size; break;
      case AddressMode::clamp: at = at < 0 ? 0 : size - 1; break;
      case AddressMode::mirror: at = std::min(in_two_turns, 2 * size - 1 - in_two_turns); break;
      case AddressMode::border: return nullptr;
    }
  }
  return data_ + (image.address - texture_.image.address) + image.offset_of(index[0], index[1], index[2]);
}

Sampler::Numbers Sampler::numbers_of(const std::byte* texel) const {
  const Image& image = texture_.image;
  Numbers numbers{};
  for (int channel = 0; channel < image.channels; ++channel) {
    const Word word =
        widened(image, texel != nullptr ? channel_bits(image, texel, channel) : border_bits(texture_, channel));
    numbers[channel] = image.kind == ChannelKind::floating ? double{to_single(word, true)} : as_signed(word);
    if (is_srgb(texture_, channel)) numbers[channel] = 255 * from_srgb(numbers[channel] / 255);
  }
  return numbers;
}

Texel Sampler::read(const std::byte* texel) const {
  const Image& image = texture_.image;
  Texel words{};
  const Numbers numbers = texture_.normalised_values ? numbers_of(texel) : Numbers{};
  for (int channel = 0; channel < image.channels; ++channel) {
    words[channel] =
        texture_.normalised_values
            ? from_single(static_cast<float>(std::max(numbers[channel] / largest_integer(image), -1.0)))
            : widened(image, texel != nullptr ? channel_bits(image, texel, channel) : border_bits(texture_, channel));
  }
  return words;
}

/// The weight is split along x and then along y. Floats lose what lies more than four bits below the last digit of the
/// largest of the four.
void Sampler::add_slice(Numbers& sum, const Image& image, const Position& position, std::int64_t slice,
                        int weight) const {
  const int right = share_of(weight, position[0]);
  const int upper_left = share_of(weight - right, position[1], false);
  const int upper_right = share_of(right, position[1]);
  const std::array<int, 4> weights = {weight - right - upper_left, right - upper_right, upper_left, upper_right};
  std::array<Numbers, 4> texels{};
  for (int corner = 0; corner < 4; ++corner) {
    if (weights[corner] == 0) continue;
    texels[corner] = numbers_of(
        find(image, {(position[0] >> kFractionBits) + corner % 2, (position[1] >> kFractionBits) + corner / 2, slice}));
  }
  for (int channel = 0; channel < image.channels; ++channel) {
    double step = 0;
    for (const Numbers& texel : texels) step = std::max(step, leading_power(texel[channel]));
    step *= image.channel_bytes == 2 ? 0x1p-14 : 0x1p-27;
    const bool cuts = image.kind == ChannelKind::floating && step != 0 && std::isfinite(step);
    for (int corner = 0; corner < 4; ++corner) {
      const double number = texels[corner][channel];
      if (weights[corner] != 0) sum[channel] += weights[corner] * (cuts ? std::trunc(number / step) * step : number);
    }
  }
}

void Sampler::add_level(Numbers& sum, const Image& image, const TexturePoint& point, int weight) const {
  Position position = locate(image, point, texture_.filters);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t last = std::int64_t{image.extent[axis] - 1} << kFractionBits;
    if (address_mode(axis) == AddressMode::clamp) position[axis] = std::clamp<std::int64_t>(position[axis], 0, last);
    if (!texture_.filters) position[axis] -= fraction_of(position[axis]);
  }
  const int behind = share_of(weight, position[2], false);
  add_slice(sum, image, position, position[2] >> kFractionBits, weight - behind);
  if (behind != 0) add_slice(sum, image, position, (position[2] >> kFractionBits) + 1, behind);
}

/// A filtered float is rounded to the texture's format, with halves away from zero, and an integer to 16 bits.
Word Sampler::finish(double sum, int channel) const {
  const Image& image = texture_.image;
  if (image.kind == ChannelKind::floating) {
    const double past_halves = sum / kWholeWeight * (1 + 0x1p-50);
    return from_single(image.channel_bytes == 2 ? kFp16.decode(kFp16.encode(past_halves))
                                                : static_cast<float>(past_halves));
  }
  if (is_srgb(texture_, channel)) return from_single(static_cast<float>(sum / kWholeWeight / 255));
  const bool is_signed = image.kind == ChannelKind::signed_integer;
  const auto whole = static_cast<std::int64_t>(sum);
  std::int64_t fixed = (whole * (image.channel_bytes == 1 ? 257 : 1) + kWholeWeight / 2) >> kFractionBits;
  if (is_signed && image.channel_bytes == 1) fixed = whole + (((whole >> 4) * 257 + 1024) >> 11);
  return from_single(std::max(static_cast<float>(fixed) / (is_signed ? 32767.0F : 65535.0F), -1.0F));
}

Texel Sampler::sample(const TexturePoint& point) const {
  const Image& image = texture_.image;
  const float biased = std::trunc(point.level * kWholeWeight) / kWholeWeight + texture_.level_bias;
  const float wanted = std::min(texture_.most_level, std::max(texture_.least_level, biased));
  const auto level =
      static_cast<std::uint32_t>(std::min<float>(image.levels - 1, std::max(0.0F, wanted)) * kWholeWeight);
  const bool between_levels = texture_.filters_levels && image.levels > 1;
  const Image first = image.level((level + (between_levels ? 0 : kWholeWeight / 2)) >> kFractionBits);
  if (!texture_.filters && !between_levels) {
    const Position position = locate(first, point, false);
    return read(
        find(first, {position[0] >> kFractionBits, position[1] >> kFractionBits, position[2] >> kFractionBits}));
  }
  const int smaller = between_levels ? fraction_of(level) : 0;
  Numbers sum = {-0.0, -0.0, -0.0, -0.0};  // which leaves the sign of a zero as it is
  add_level(sum, first, point, kWholeWeight - smaller);
  if (smaller != 0) add_level(sum, first.level(1), point, smaller);
  Texel words{};
  for (int channel = 0; channel < image.channels; ++channel) words[channel] = finish(sum[channel], channel);
  return words;
}

Texel Sampler::gather(const TexturePoint& point, int channel) const {
  const Position position = locate(texture_.image, point, true);
  const auto corner = [&](int right, int up) {
    return read(find(texture_.image, {(position[0] >> kFractionBits) + right, (position[1] >> kFractionBits) + up,
                                      position[2] >> kFractionBits}))[channel];
  };
  return {corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)};
}

Texel Sampler::fetch(std::array<std::int64_t, 3> index, std::uint32_t level) const {
  if (level >= texture_.image.levels) return {};
  const Image image = texture_.image.level(level);
  for (int axis = 0; axis < 3; ++axis) {
    if (index[axis] < 0 || index[axis] >= image.extent[axis]) return {};
  }
  return read(find(image, index));
}

}  // namespace smsp::exec::computing
