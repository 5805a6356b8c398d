// Answers the stand-in runtime's questions about a GPU that is not there.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "program/record/capture_writer.hpp"
#include "program/record/questions.hpp"
#include "support/error.hpp"

namespace smsp::record {

/// One of the launches cannot be simulated.
struct UntimedLaunch : InputError {
  UntimedLaunch(std::size_t launch, const std::string& cause) : InputError(cause), index(launch) {}

  std::size_t index;
};

class Answers {
 public:
  /// `model_options` are the words that make `smsp simulate` use `arch`.
  Answers(Arch arch, std::vector<std::string> model_options, std::string program, CaptureWriter& writer);

  /// Throws InputError.
  std::vector<double> microseconds(const std::vector<nlohmann::json>& launches, bool cold);

  /// These two may be called once no more questions come.
  [[nodiscard]] bool gave_times() const { return gave_times_; }
  /// A sentence for each kernel whose time rested on a guess about its data.
  [[nodiscard]] std::vector<std::string> guesses() const;

 private:
  Arch arch_;
  std::vector<std::string> model_options_;
  std::string program_;
  CaptureWriter& writer_;
  bool gave_times_ = false;
  std::map<std::string, std::string> first_guesses_;  ///< by kernel
};

}  // namespace smsp::record
