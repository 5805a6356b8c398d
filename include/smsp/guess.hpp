// Something that a simulation could not know, and what it took instead.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace smsp {

struct Guess {
  std::string kind;                      ///< docs/launches.md lists them
  std::optional<std::uint64_t> address;  ///< of the instruction that it is about
  std::string text;                      ///< what was assumed, and how to correct it

  bool operator==(const Guess&) const = default;
};

}  // namespace smsp
