// The cubins that the program has loaded, and which of them a function came from.
#pragma once

#include <cuda.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "common/journal.hpp"
#include "program/record/cubin.hpp"

namespace smsp::record {

class LoadedCubin {
 public:
  explicit LoadedCubin(std::string_view image) : cubin(read_cubin(image)), image_(image) {}

  /// Most cubins are never launched, so each is stored when it first is.
  const std::string& blob(Journal& journal);

  const Cubin cubin;

 private:
  std::string image_;
  std::string blob_;
  std::once_flag stored_;
};

/// CUPTI shows each cubin as it is loaded, but not the handle that the driver gives it. A kernel's name does not tell
/// either, since Triton gives all its variants one name. So a handle belongs to the cubin that was loaded during the
/// call that returned it.
class Modules {
 public:
  void loaded(std::uint32_t id, std::string_view image);
  void unloaded(std::uint32_t id);

  /// Before and after a call that may load a module, on the thread that makes it.
  static void begin_call();
  [[nodiscard]] static bool loaded_during_call();
  void end_call(CUmodule module);

  /// Null if no loaded cubin has the kernel.
  std::shared_ptr<LoadedCubin> find(CUmodule module, const std::string& kernel);
  /// Whether some loaded cubin has both this kernel and __constant__ variables.
  bool may_have_constants(const std::string& kernel);

 private:
  struct Entry {
    std::shared_ptr<LoadedCubin> cubin;
    CUmodule module = nullptr;
  };

  std::mutex mutex_;
  std::map<std::uint32_t, Entry> entries_;  ///< by CUPTI's id, which grows
  std::map<CUmodule, std::uint32_t> ids_;
  std::set<std::string> kernels_with_constants_;
};

}  // namespace smsp::record
