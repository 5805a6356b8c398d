// Picks one function of many by its name and its target.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "arch/cards.hpp"
#include "sass/input/read.hpp"

namespace smsp {

struct FunctionName {
  std::string name;
  std::string target;
  bool is_kernel = false;  ///< known to be one, and no device function
};

/// Thrown when several functions match the options equally well.
class SeveralKernels : public InputError {
 public:
  SeveralKernels(const Location& where, std::string_view cause, std::vector<std::string> all)
      : InputError(where, cause), names(std::move(all)) {}

  std::vector<std::string> names;
};

/// Scores how well a name matches `--kernel`: 0 is no match, and higher is closer. Without the option all score the
/// same.
int name_match(const std::string& name, const ReadOptions& options);

/// The index of the function that the options ask for: a kernel rather than a device function. Throws an InputError
/// that lists the choices.
std::size_t choose_function(std::span<const FunctionName> functions, const std::string& file,
                            const ReadOptions& options);

/// The same for every name that `--kernel` matches, in the order of the file.
std::vector<std::size_t> choose_each_function(std::span<const FunctionName> functions, const std::string& file,
                                              const ReadOptions& options);

}  // namespace smsp
