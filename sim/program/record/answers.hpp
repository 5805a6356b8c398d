// Answers the stand-in runtime's questions about a GPU that is not there.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "program/record/capture_writer.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

class Answers {
 public:
  /// `model_options` are the words that make `smsp simulate` use `arch`.
  Answers(Arch arch, std::vector<std::string> model_options, std::string program, std::filesystem::path folder,
          CaptureWriter& writer);

  /// Throws InputError.
  nlohmann::json answer(const nlohmann::json& question);

  /// These two may be called once no more questions come.
  [[nodiscard]] bool gave_times() const { return gave_times_; }
  /// A sentence for each kernel whose time rested on a guess about its data.
  [[nodiscard]] std::vector<std::string> guesses() const;

 private:
  [[nodiscard]] DeviceFacts device() const;
  [[nodiscard]] OccupancyAnswer occupancy(const OccupancyQuestion& question) const;
  std::string cubin(const std::string& fat_binary);
  Stores stores(const std::string& cubin, const std::string& kernel);
  std::vector<double> microseconds(const std::vector<nlohmann::json>& launches, bool cold);

  Arch arch_;
  std::vector<std::string> model_options_;
  std::string program_;
  std::filesystem::path folder_;
  CaptureWriter& writer_;
  bool gave_times_ = false;
  std::map<std::string, std::string> first_guesses_;  ///< by kernel
};

}  // namespace smsp::record
