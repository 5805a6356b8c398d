// Makes a cubin of CUDA source or of PTX.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sass/input/process.hpp"
#include "sass/input/read.hpp"

namespace smsp {

struct Compiled {
  std::filesystem::path cubin;        ///< in the scratch folder
  std::optional<std::string> kernel;  ///< the name by which to pick the kernel from it
  std::vector<std::string> assumptions;
};

/// Instantiates the template that the options name, and includes the usual headers where an excerpt lacks them.
Compiled compile_cuda(const std::string& path, const ReadOptions& options, ScratchFolder& scratch);

/// Makes an executable in the scratch folder, linked to the shared runtime and to the driver. Nothing is run.
std::filesystem::path build_program(const std::string& path, const ReadOptions& options, ScratchFolder& scratch);

Compiled assemble_ptx(const std::string& path, const ReadOptions& options, ScratchFolder& scratch);

}  // namespace smsp
