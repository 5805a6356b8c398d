// Reads an input once, for any number of simulations.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

struct Sources;

struct LoadOptions {
  std::optional<std::string> kernel;  ///< of several, or of a capture's launches
  std::optional<std::string> form;
  std::optional<std::string> arch;        ///< which code to take or to compile, and the default for its simulations
  std::vector<std::string> nvcc_options;  ///< for CUDA source, a word each
};

/// A kernel, a trace or a capture. It no longer needs its files, and threads may share it.
struct LoadedKernel {
  std::string file;
  std::string name;    ///< demangled; empty for a whole capture
  std::string target;  ///< sm_90; empty when the input does not say

  // Known when the input is a binary, or a listing that states them.
  std::vector<int> parameter_bytes;
  std::optional<int> registers;
  std::optional<int> static_shared_bytes;

  std::vector<std::string> launches;  ///< of a capture: the kernel of each
  std::optional<std::size_t> launch;  ///< the one that LoadOptions::kernel picked
  std::optional<std::string> arch;
  std::shared_ptr<const Sources> sources;
};

/// Takes whatever `smsp simulate` does. Throws a std::runtime_error that names the place and the cause.
LoadedKernel load(const std::string& path, const LoadOptions& options = {});

/// The same for what a file would hold, as text or as a binary. `name` stands for the file in messages.
LoadedKernel load_content(std::string_view content, const std::string& name, const LoadOptions& options = {});

}  // namespace smsp
