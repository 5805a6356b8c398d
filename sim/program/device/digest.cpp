#include "program/device/digest.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace smsp::device {

Digest digest_of(std::span<const std::byte> bytes, Digest seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace smsp::device
