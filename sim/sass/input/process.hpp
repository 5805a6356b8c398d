// Runs the CUDA Toolkit's programs in a temporary folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/interrupts.hpp"
#include "support/process.hpp"

namespace smsp {

/// Thrown when a tool ran and failed. The message holds the tool's own error output.
class ToolFailure : public InputError {
 public:
  using InputError::InputError;
};

/// A temporary folder in which programs run. It is removed with all that they leave in it, even after an interrupt.
class ScratchFolder {
 public:
  /// `file` is the input being worked on, for errors.
  explicit ScratchFolder(std::string file);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Returns a file with the program's output, good until the next run. Throws ToolFailure, or InputError when the
  /// program is not on the PATH.
  std::filesystem::path run(const std::vector<std::string>& command);

  /// The output of the last run, whether or not it failed.
  [[nodiscard]] std::filesystem::path output() const;

  /// Makes a file in the folder.
  [[nodiscard]] std::filesystem::path write(const std::string& name, std::string_view content) const;

 private:
  [[nodiscard]] Process start(const std::vector<std::string>& command) const;

  InterruptsHeld interrupts_;
  std::string file_;
  std::filesystem::path folder_;
};

}  // namespace smsp
