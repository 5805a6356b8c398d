// Finds the functions of a text in one pass, and keeps the lines of the one that is wanted.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sass/input/form.hpp"
#include "sass/input/kernel_choice.hpp"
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

struct FunctionDigest {
  FunctionName name;
  std::size_t digest = 0;  ///< of its code, its registers, its shared memory and its bound on a block
};

/// Of every function of a listing, in order.
std::vector<FunctionDigest> digest_functions(LineReader& reader);

/// The functions with these indices in that order, without the others that they may call.
std::map<std::size_t, FunctionText> find_functions(LineReader& reader, const std::set<std::size_t>& indices);

}  // namespace smsp
