// Turns source code and binaries into a listing, through the CUDA Toolkit.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sass/input/form.hpp"
#include "sass/input/process.hpp"

namespace smsp {

struct Disassembly {
  std::filesystem::path
      listing;          ///< in the scratch folder, with control bits, source lines and the kernels' attributes
  ReadOptions options;  ///< that pick the kernel from it
  std::vector<std::string> assumptions;
};

/// `form` is cuda, ptx or binary.
Disassembly disassemble(const std::string& path, Form form, const ReadOptions& options, ScratchFolder& scratch);

/// Makes a listing for each cubin that holds any of the kernels that the options match.
std::vector<std::filesystem::path> disassemble_all(const std::string& path, Form form, const ReadOptions& options,
                                                   ScratchFolder& scratch);

}  // namespace smsp
