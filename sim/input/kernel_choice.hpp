// Picks one function of many by its name and its target.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "arch/cards.hpp"
#include "input/read.hpp"

namespace smsp {

struct FunctionName {
  std::string name;
  std::string target;
};

/// How well a function answers to `--kernel`: 0 not at all, and more the closer. Without the option, all do alike.
int name_match(const std::string& name, const ReadOptions& options);

/// The index of the function that the options ask for. Throws an InputError that lists the choices.
std::size_t choose_function(std::span<const FunctionName> functions, const std::string& file,
                            const ReadOptions& options);

}  // namespace smsp
