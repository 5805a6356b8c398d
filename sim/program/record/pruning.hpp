// Leaves out of a capture the data that cannot change a prediction, such as a model's weights.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "program/capture/capture.hpp"
#include "program/record/capture_writer.hpp"
#include "program/record/pointers.hpp"

namespace smsp::record {

class Pruner {
 public:
  /// `arch` is the GPU that the program saw, if it had no real one.
  Pruner(std::filesystem::path folder, CaptureWriter& writer, std::optional<Arch> arch);

  /// Answers "steering". Throws InputError if the kernel cannot be examined.
  Steering steering(const nlohmann::json& launch);
  Extents extents(const nlohmann::json& launch);

  /// Cuts each content off after the last byte that steers, and drops the constants that do not. A launch that cannot
  /// be examined keeps what was recorded, and the sentence that is returned then says so. Throws InputError.
  std::optional<std::string> prune(JournalContents& journal);

 private:
  void add_initializers(std::vector<nlohmann::json>& launches) const;
  const Arch& arch_of(const std::string& gpu, const std::string& target);

  std::filesystem::path folder_;
  CaptureWriter& writer_;
  std::optional<Arch> own_arch_;
  std::mutex mutex_;
  std::map<std::string, Arch> cards_;
};

}  // namespace smsp::record
