// Finds which GPU a listing was compiled for: where a tool has written that, or else from the code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sass/input/scanner.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// sm_86, if the line is one of those on which some version of some tool names the target.
std::optional<std::string> target_on_line(Scanner line);

struct TargetHints {
  std::optional<std::string> wanted;  ///< what the user asked for
  bool is_turing_assembly = false;    ///< TuringAs's source
  bool is_compiled = false;           ///< a tool printed it, so its addressing modes are the compiler's own
};

/// The likeliest target, which it says in `assumptions`. Empty when the code fits the wanted GPU, or else the H100, and
/// others too. Throws InputError for Maxwell's and Pascal's code.
std::string target_of_code(const Program& program, const TargetHints& hints, std::vector<std::string>& assumptions);

}  // namespace smsp
