// Finds the functions of a text in one pass, and keeps the lines of the one that is wanted.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sass/input/form.hpp"
#include "sass/input/lines.hpp"

namespace smsp {

struct FunctionText {
  Form form = Form::listing;
  Program program;  ///< all but the instructions
  std::vector<Line> lines;
  std::vector<std::string> assumptions;
  std::map<std::string, std::vector<Line>> device_functions;  ///< that it might call, by name
  std::optional<Kernel> kernel;  ///< of a form that is too long to keep as text, and has been read already
};

/// A trace or a bare fragment counts as one function. Reading stops where the text shows itself to be PTX.
FunctionText find_function(LineReader& reader, const ReadOptions& options);

}  // namespace smsp
