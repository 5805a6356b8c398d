// What an architecture file sorts instructions by.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

struct Mnemonic {
  std::string opcode;                  ///< IMAD
  std::vector<std::string> modifiers;  ///< WIDE, U32

  [[nodiscard]] bool has(std::string_view modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
  }
};

}  // namespace smsp
