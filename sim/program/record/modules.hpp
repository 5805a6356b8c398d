// Loads a program's code for the virtual device.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "program/device/call.hpp"
#include "program/device/memory.hpp"
#include "program/record/capture_writer.hpp"

namespace smsp::record {

/// Allocates a cubin's variables, and gives them their first values. `managed` names those that the host can see.
device::Module load_module(std::string_view cubin, const std::set<std::string>& managed, device::Memory& memory);

/// Each kernel is read once, for all processes of the program.
class Kernels {
 public:
  Kernels(const Arch& arch, std::filesystem::path folder, CaptureWriter& writer)
      : arch_(arch), folder_(std::move(folder)), writer_(writer) {}

  /// `cubin` is a blob. Code that cannot be read fails only the launches that have to be computed.
  const device::Kernel& find(const std::string& cubin, const std::string& name, int static_shared_bytes);

 private:
  const Arch& arch_;
  std::filesystem::path folder_;
  CaptureWriter& writer_;
  std::map<std::pair<std::string, std::string>, device::Kernel> kernels_;
};

}  // namespace smsp::record
