#include "study/blame.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "study/figures.hpp"

namespace smsp {
namespace {

std::optional<int> largest_share(const std::map<int, std::uint64_t>& shares) {
  if (shares.empty()) return std::nullopt;
  return std::max_element(shares.begin(), shares.end(), [](auto a, auto b) { return a.second < b.second; })->first;
}

ControlCode decoded(const Control& control) {
  ControlCode code{.stall = control.stall, .yield = control.yield, .dual = control.dual};
  if (control.write_counter != Control::kNoCounter) code.write_counter = control.write_counter;
  if (control.read_counter != Control::kNoCounter) code.read_counter = control.read_counter;
  for (int counter = 0; counter < kScoreboardCounters; ++counter) {
    if ((control.wait_mask >> counter & 1) != 0) code.waits.push_back(counter);
  }
  return code;
}

std::string source_name(const SourceLine& source) {
  if (source.line == 0) return "";
  return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line);
}

/// Only the file that the user named is opened, never one that a listing merely mentions.
std::string source_text(const SourceLine& source, const std::string& input_file) {
  std::error_code error;
  if (!std::filesystem::equivalent(source.file, input_file, error)) return "";
  std::ifstream file(input_file);
  std::string text;
  for (int line = 0; line < source.line; ++line) {
    if (!std::getline(file, text)) return "";
  }
  return text.erase(0, text.find_first_not_of(" \t"));
}

void add_under(StallCycles& totals, std::string_view reason, std::uint64_t count) {
  const auto* known = std::find(kStallNames.begin(), kStallNames.end(), reason);
  totals[known == kStallNames.end() ? static_cast<int>(Stall::misc) : known - kStallNames.begin()] += count;
}

}  // namespace

Blame::Blame(const Scenario& scenario) : scenario_(scenario) {
  for (const auto& subject : scenario.subjects) {
    first_.push_back(recent_.size());
    recent_.resize(recent_.size() + subject.kernel.program.instructions.size());
  }
  earlier_ = recent_;
}

void Blame::issued(const IssueEvent& event) {
  Tally& tally = recent(event.warp.job, event.op);
  if (event.executed) ++tally.executions;
  if (!event.paired) ++tally.stalls[static_cast<int>(Stall::selected)];
  tally.port_delay += event.port_delay;
  tally.reuse_hits += event.reuse_hits;
  if (event.pipe >= 0) ++tally.pipes[event.pipe];
  if (event.step == nullptr) return;
  for (const LineAccess& line : event.step->touched()) tally.sectors += std::popcount<std::uint64_t>(line.sectors);
  if (event.step->touched().empty() && event.step->details.ideal_wavefronts > 0) {
    tally.wavefronts += event.step->details.wavefronts;
    tally.ideal_wavefronts += event.step->details.ideal_wavefronts;
  }
}

void Blame::stalled(const StallSpan& span) {
  Tally& tally = recent(span.warp.job, span.op);
  const Cycle cycles = span.end - span.begin;
  tally.stalls[static_cast<int>(span.reason)] += cycles;
  if (span.producer >= 0) tally.producers[span.producer] += cycles;
  if (span.pipe >= 0) tally.units[span.pipe] += cycles;
}

void Blame::begin_period() {
  repeat_period(1);
  std::fill(recent_.begin(), recent_.end(), Tally{});
}

void Blame::repeat_period(std::uint64_t times) {
  for (std::size_t index = 0; index < recent_.size(); ++index) earlier_[index].add(recent_[index], times);
}

void Blame::Tally::add(const Tally& other, std::uint64_t times) {
  for (const auto count : kCounts) this->*count += other.*count * times;
  for (std::size_t reason = 0; reason < stalls.size(); ++reason) stalls[reason] += other.stalls[reason] * times;
  for (const auto shares : {&Tally::pipes, &Tally::producers, &Tally::units}) {
    for (const auto& [key, count] : other.*shares) (this->*shares)[key] += count * times;
  }
}

void Blame::Tally::extend(double by_instructions, double by_cycles) {
  // Counts beyond the 53 bits of a double must stay exact where nothing was left out.
  const auto scale = [](std::uint64_t& count, double factor) {
    if (factor != 1) count = std::llround(static_cast<double>(count) * factor);
  };
  for (const auto count : kCounts) scale(this->*count, by_instructions);
  for (std::size_t reason = 0; reason < stalls.size(); ++reason) {
    scale(stalls[reason], static_cast<Stall>(reason) == Stall::selected ? by_instructions : by_cycles);
  }
}

std::vector<InstructionResult> Blame::listing(std::size_t kernel, double by_instructions, double by_cycles) {
  begin_period();
  const auto pipe_name = [&](std::optional<int> pipe) { return pipe ? scenario_.arch.pipes[*pipe].name : ""; };
  std::vector<InstructionResult> results;
  for (const Instruction& instruction : scenario_.subjects[kernel].kernel.program.instructions) {
    Tally tally = earlier_[first_[kernel] + results.size()];
    tally.extend(by_instructions, by_cycles);
    results.push_back({.address = instruction.address,
                       .opcode = instruction.opcode,
                       .text = instruction.text,
                       .source = source_name(instruction.source),
                       .control = decoded(instruction.control.value_or(Control{})),
                       .pipe = pipe_name(largest_share(tally.pipes)),
                       .executions = tally.executions,
                       .stalls = ranked_stalls(tally.stalls),
                       .measured_samples = measured_samples({&instruction, 1}),
                       .producer = largest_share(tally.producers),
                       .unit = pipe_name(largest_share(tally.units)),
                       .bank_conflict_cycles = tally.port_delay,
                       .reuse_hits = tally.reuse_hits,
                       .shared_wavefronts = tally.wavefronts,
                       .ideal_shared_wavefronts = tally.ideal_wavefronts,
                       .sectors = tally.sectors});
  }
  return results;
}

std::vector<SourceLineResult> sum_by_source_line(const Program& program,
                                                 const std::vector<InstructionResult>& listing) {
  std::map<SourceLine, std::pair<std::uint64_t, StallCycles>> sums;
  for (std::size_t index = 0; index < listing.size(); ++index) {
    const SourceLine& source = program.instructions[index].source;
    if (source.line == 0) continue;
    auto& [executions, stalls] = sums[source];
    executions += listing[index].executions;
    for (const auto& stall : listing[index].stalls) add_under(stalls, stall.reason, stall.cycles);
  }
  std::vector<SourceLineResult> lines;
  lines.reserve(sums.size());
  for (const auto& [source, sum] : sums) {
    lines.push_back({source_name(source), source_text(source, program.file), sum.first, ranked_stalls(sum.second)});
  }
  std::stable_sort(lines.begin(), lines.end(),
                   [](const auto& a, const auto& b) { return total_of(a.stalls) > total_of(b.stalls); });
  return lines;
}

Stalls measured_samples(std::span<const Instruction> instructions) {
  StallCycles samples{};
  for (const Instruction& instruction : instructions) {
    if (!instruction.profile) continue;
    for (const auto& [reason, count] : instruction.profile->stalls) add_under(samples, reason, count);
  }
  return ranked_stalls(samples);
}

}  // namespace smsp
