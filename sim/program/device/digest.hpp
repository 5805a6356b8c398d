// Names for contents: two that have the same digest are the same. Two that are the same may still differ in theirs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace smsp::device {

using Digest = std::uint64_t;

Digest digest_of(std::span<const std::byte> bytes, Digest seed = 0);

/// Of a description, which is never that of its own bytes.
inline Digest digest_of_parts(std::span<const std::uint64_t> parts) { return digest_of(std::as_bytes(parts), 1); }
inline Digest digest_of_parts(std::initializer_list<std::uint64_t> parts) {
  return digest_of_parts(std::span(parts.begin(), parts.size()));
}

}  // namespace smsp::device
