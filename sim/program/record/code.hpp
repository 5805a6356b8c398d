// Makes the cubin that a GPU would run from what a program gives it, as the driver would.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "support/error.hpp"

namespace smsp::record {

/// The driver would turn that code down too.
struct UnusableCode : InputError {
  static constexpr int kInvalidImage = 200;
  static constexpr int kNotForThisGpu = 209;
  static constexpr int kInvalidPtx = 218;

  UnusableCode(int code, const std::string& cause) : InputError(cause), error(code) {}

  int error;  ///< a CUresult
};

/// `image` is a cubin, PTX or a fat binary. Of the last this takes the newest cubin that runs on `capability` (90 for
/// sm_90), or else the newest PTX that does. `program` names the code in errors. Throws UnusableCode, or InputError if
/// a tool is missing.
std::string cubin_for(const std::filesystem::path& image, int capability, const std::string& program);

/// Each input has its CUjitInputType. It throws the same.
std::string link_for(const std::vector<std::pair<int, std::filesystem::path>>& inputs, int capability,
                     const std::string& program);

}  // namespace smsp::record
