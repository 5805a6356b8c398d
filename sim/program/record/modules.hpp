// Loads a program's code for the virtual device.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "program/device/call.hpp"
#include "program/device/memory.hpp"
#include "program/record/capture_writer.hpp"

namespace smsp::record {

/// Allocates a cubin's variables, and gives them their first values.
device::Module load_module(std::string_view cubin, device::Memory& memory);

/// Each kernel is read once, for all processes of the program.
class Kernels {
 public:
  /// `program` names the code in errors. Throws InputError for an architecture that no code is made for.
  Kernels(const Arch& arch, std::string program, std::filesystem::path folder, CaptureWriter& writer);

  // Each takes blobs, and gives that of the cubin which this GPU would run. They throw as code.hpp says.
  std::string cubin_of(const std::string& image);
  std::string linked(const std::vector<std::pair<int, std::string>>& inputs);

  /// `cubin` is a blob. Code that cannot be read fails only the launches that have to be computed.
  const device::Kernel& find(const std::string& cubin, const std::string& name, int static_shared_bytes);

 private:
  [[nodiscard]] std::string stored(std::string_view cubin) const;

  const Arch& arch_;
  int capability_;
  std::string program_;
  std::filesystem::path folder_;
  CaptureWriter& writer_;
  std::map<std::string, std::string> cubins_;  ///< by their images
  std::map<std::pair<std::string, std::string>, device::Kernel> kernels_;
};

}  // namespace smsp::record
