// Reads and checks architecture files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arch/arch.hpp"

namespace smsp {

/// One `--set KEY=VALUE`. Keys are the file's, joined by dots: pipes.alu.lanes.
struct Setting {
  std::string key;
  std::string value;
};

/// `which` is a shipped name (h100), a file, a card's name in any spelling, or a target (sm_90). Throws InputError.
Arch load_arch(const std::string& which, const std::vector<Setting>& settings = {});

/// A text that changes whenever the result of load_arch does, for the key of a cache.
std::string arch_as_text(const std::string& which, const std::vector<Setting>& settings);

/// Reads an architecture from text; `file` names it in errors, and its `inherits` is looked for beside it.
Arch parse_arch(std::string_view text, const std::string& file, const std::vector<Setting>& settings = {});

}  // namespace smsp
