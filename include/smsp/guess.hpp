// Something that a simulation could not know, and what it took instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace smsp {

struct Guess {
  std::string kind;                      ///< docs/launches.md lists them
  std::optional<std::uint64_t> address;  ///< of the instruction that it is about
  std::string text;                      ///< what was assumed, and how to correct it
  /// The parameter whose data would settle it: its name where the source shows that, and else "parameter 2".
  std::optional<std::string> parameter;
  std::optional<std::size_t> parameter_index;  ///< from 0
  bool unbounded = false;                      ///< if it is wrong, the launch can take any time

  bool operator==(const Guess&) const = default;
};

}  // namespace smsp
