// A capture's files are named by their bytes, so that the same code or data is stored once, under one name everywhere.
#pragma once

// The recorders may bring no library into the program that they record.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>

namespace smsp::record {

inline constexpr std::size_t kHashDigits = 16;

inline std::string hash_of(std::string_view bytes) {
  std::array<char, kHashDigits + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, XXH3_64bits(bytes.data(), bytes.size()));
  return digits.data();
}

inline std::string blob_name(std::string_view bytes) {
  return hash_of(bytes) + '-' + std::to_string(bytes.size()) + ".bin";
}

}  // namespace smsp::record
