#include "program/libraries/products.hpp"

namespace smsp::libraries {

std::vector<std::int64_t> pixels_under_taps(const Sizes& x, const Sizes& w, const Sizes& y, const Sizes& numbers) {
  const std::size_t spatial = x.size() - 2;
  const std::int64_t taps = count_of(w) / w[0] / w[1];
  const std::int64_t plane = count_of(y) / y[0] / y[1];
  const Sizes x_strides = packed_strides(x);
  const bool is_flipped = numbers.back() != 0;

  std::vector<std::int64_t> pixels(taps * plane);
  for (std::int64_t index = 0; index < taps * plane; ++index) {
    std::int64_t tap = is_flipped ? taps - 1 - index / plane : index / plane;
    std::int64_t output = index % plane;
    for (std::size_t axis = spatial; axis-- > 0 && pixels[index] >= 0; tap /= w[axis + 2], output /= y[axis + 2]) {
      const std::int64_t padding = numbers[axis];
      const std::int64_t stride = numbers[spatial + axis];
      const std::int64_t dilation = numbers[2 * spatial + axis];
      const std::int64_t place = output % y[axis + 2] * stride + tap % w[axis + 2] * dilation - padding;
      pixels[index] = place >= 0 && place < x[axis + 2] ? pixels[index] + place * x_strides[axis + 2] : -1;
    }
  }
  return pixels;
}

}  // namespace smsp::libraries
