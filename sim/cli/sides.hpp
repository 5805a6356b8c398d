// Splits the options of `smsp compare` between its two sides.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace smsp {

/// A file, or an option as it was given.
struct GivenOption {
  std::string name;                  ///< empty for a file
  std::optional<std::string> value;  ///< absent for a flag
};

/// The words of each side's own command. An option that is given once holds for both. One that stands before and after
/// the second file goes to the file that it follows, and so do the first and the second of one with a single value.
/// Throws InputError if the sides do not differ.
std::array<std::vector<std::string>, 2> words_of_sides(const std::vector<GivenOption>& given);

}  // namespace smsp
