#include "program/record/answers.hpp"

#include <fmt/core.h>

#include <fstream>

#include "sass/input/process.hpp"
#include "sass/input/read.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace smsp::record {

Answers::Answers(Arch arch, std::vector<std::string> model_options, std::string program, CaptureWriter& writer)
    : arch_(std::move(arch)), model_options_(std::move(model_options)), program_(std::move(program)), writer_(writer) {}

/// The simulator runs as a process of its own, exactly as it would for the user.
std::vector<double> Answers::microseconds(const std::vector<nlohmann::json>& launches, bool cold) {
  gave_times_ = true;
  std::vector<std::string> command = {own_command(), "simulate", writer_.write(arch_.name, launches).capture, "--json"};
  command.insert(command.end(), model_options_.begin(), model_options_.end());
  if (cold) command.emplace_back("--cold");
  ScratchFolder scratch(program_);
  std::string failure = "the simulator gave no times";
  try {
    scratch.run(command);
  } catch (const ToolFailure& error) {
    failure = error.message();
  }
  const auto report = nlohmann::json::parse(std::ifstream(scratch.output()), nullptr, false);
  const auto message_of = [](const nlohmann::json& run) -> std::string { return run.at("error").at("message"); };
  if (!report.contains("launches")) throw InputError(report.contains("error") ? message_of(report) : failure);
  constexpr std::size_t kLongestName = 60;
  std::vector<double> times;
  for (const nlohmann::json& run : report["launches"]) {
    const std::string kernel = short_kernel_name(demangled(launches.at(times.size())["kernel"]), kLongestName);
    if (run.contains("error")) throw UntimedLaunch(times.size(), fmt::format("{}: {}", kernel, message_of(run)));
    times.push_back(run.at("microseconds"));
    for (const nlohmann::json& guess : run.at("guesses")) {
      if (guess.contains("address") && !guess["address"].is_null()) first_guesses_.emplace(kernel, guess.at("text"));
    }
  }
  return times;
}

std::vector<std::string> Answers::guesses() const {
  std::vector<std::string> sentences;
  sentences.reserve(first_guesses_.size());
  for (const auto& [kernel, text] : first_guesses_) {
    sentences.push_back(fmt::format("The time of {} rests on guesses, of which the first is: {}", kernel, text));
  }
  return sentences;
}

}  // namespace smsp::record
