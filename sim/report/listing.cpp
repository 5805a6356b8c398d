#include "report/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

using Kind = Column::Kind;

constexpr std::size_t kHotLines = 5;
constexpr std::size_t kHotInstructions = 10;
constexpr double kLeastPerExecution = 0.05;

std::string address_of(const InstructionResult& instruction) { return fmt::format("{:#x}", instruction.address); }

std::uint64_t warp_cycles_of(const KernelResult& kernel) {
  std::uint64_t total = 0;
  for (const auto& instruction : kernel.listing) total += total_of(instruction.stalls);
  return total;
}

std::string leading_reason(const Stalls& stalls) { return stalls.empty() ? "" : std::string(stalls.front().reason); }

/// The executed instructions with the highest positive score, highest first.
template <class Score>
std::vector<const InstructionResult*> highest(const KernelResult& kernel, std::size_t count, Score score) {
  std::vector<const InstructionResult*> chosen;
  for (const auto& instruction : kernel.listing) {
    if (score(instruction) > 0) chosen.push_back(&instruction);
  }
  std::stable_sort(chosen.begin(), chosen.end(), [&](const auto* a, const auto* b) { return score(*a) > score(*b); });
  chosen.resize(std::min(chosen.size(), count));
  return chosen;
}

double conflict_ways(const InstructionResult& instruction) {
  return ratio(instruction.shared_wavefronts, instruction.ideal_shared_wavefronts);
}

/// The cause of its longest stall, where that is an instruction or a pipe.
std::string waited_for(const InstructionResult& instruction, const KernelResult& kernel) {
  const StallCount* const stall = leading_stall(instruction.stalls);
  if (stall == nullptr) return "";
  if (stall->reason.ends_with("throttle")) {
    return instruction.unit.empty() ? "" : fmt::format("the {} pipe", instruction.unit);
  }
  const bool names_producer =
      stall->reason == "wait" || stall->reason == "branch_resolving" || stall->reason.ends_with("scoreboard");
  if (!names_producer || !instruction.producer) return "";
  const InstructionResult& producer = kernel.listing[*instruction.producer];
  return fmt::format("{} at {}", producer.opcode, address_of(producer));
}

/// All figures are per execution.
std::string remarks_on(const InstructionResult& instruction, const KernelResult& kernel) {
  const auto mention = [&](std::vector<std::string>& list, std::string_view what, std::uint64_t count) {
    const double each = ratio(count, instruction.executions);
    if (each >= kLeastPerExecution) list.push_back(fmt::format("{} {}", what, decimal(each)));
    return each >= kLeastPerExecution;
  };
  const auto cause = waited_for(instruction, kernel);
  std::vector<std::string> stalls;
  for (const StallCount& stall : instruction.stalls) {
    if (stall.reason == "selected" || !mention(stalls, stall.reason, stall.cycles)) continue;
    if (&stall == leading_stall(instruction.stalls) && !cause.empty()) stalls.back() += " for " + cause;
  }
  std::vector<std::string> remarks;
  if (!stalls.empty()) remarks.push_back(joined(stalls, ", "));
  if (conflict_ways(instruction) > 1) {
    remarks.push_back(decimal(conflict_ways(instruction)) + "-way shared bank conflict");
  }
  if (mention(remarks, "sectors", instruction.sectors) && instruction.ideal_sectors < instruction.sectors) {
    remarks.back() += fmt::format(" (ideal {})", decimal(ratio(instruction.ideal_sectors, instruction.executions)));
  }
  mention(remarks, "register bank conflict", instruction.bank_conflict_cycles);
  mention(remarks, "reuse hits", instruction.reuse_hits);
  return joined(remarks, "; ");
}

std::string stall_field(const ControlCode& control) {
  return fmt::format("{}{}{}", control.stall, control.yield ? "Y" : "", control.dual ? "D" : "");
}

std::string sets_field(const ControlCode& control) {
  return (control.write_counter ? fmt::format("W{}", *control.write_counter) : "") +
         (control.read_counter ? fmt::format("R{}", *control.read_counter) : "");
}

std::string waits_field(const ControlCode& control) {
  std::string digits;
  for (const int counter : control.waits) digits += std::to_string(counter);
  return digits;
}

/// Puts a real run's share of the samples after the model's share, which is the table's first column.
void add_measured_column(Table& table, const KernelResult& kernel, const std::vector<const InstructionResult*>& rows) {
  const auto samples = total_of(kernel.measured_samples);
  if (samples == 0) return;
  table.columns.insert(table.columns.begin() + 1, {"measured", Kind::heat});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    auto& cells = table.rows[row].cells;
    cells.insert(cells.begin() + 1, ratio(total_of(rows[row]->measured_samples), samples));
  }
}

Table hot_line_table(const KernelResult& kernel, std::size_t index) {
  Table table{{{"time", Kind::heat}, {"line", Kind::text}, {"mostly", Kind::label}, {"executed"}, {"", Kind::code}}};
  const auto total = warp_cycles_of(kernel);
  for (const auto& line : kernel.source_lines) {
    if (table.rows.size() == kHotLines || line.stalls.empty()) break;
    Row& row = table.add({ratio(total_of(line.stalls), total), line.source, leading_reason(line.stalls),
                          grouped(line.executions), line.text});
    row.link = anchor_of(index, hottest_address(kernel, line.source));
  }
  return table;
}

Table hot_instruction_table(const KernelResult& kernel, std::size_t index) {
  Table table{{{"time", Kind::heat},
               {"address"},
               {"instruction", Kind::code},
               {"mostly", Kind::label},
               {"waiting for", Kind::text}}};
  const auto total = warp_cycles_of(kernel);
  const auto hottest = highest(kernel, kHotInstructions, [](const auto& line) { return total_of(line.stalls); });
  for (const auto* line : hottest) {
    const auto reason = leading_reason(line->stalls);
    Row& row = table.add({ratio(total_of(line->stalls), total), address_of(*line), line->text, reason,
                          reason.ends_with("selected") ? "" : waited_for(*line, kernel)});
    row.link = anchor_of(index, line->address);
  }
  add_measured_column(table, kernel, hottest);
  return table;
}

Table conflict_table(const KernelResult& kernel, std::size_t index) {
  Table table{{{"conflict"}, {"excess wavefronts"}, {"address"}, {"instruction", Kind::code}, {"", Kind::text}}};
  const auto excess = [](const InstructionResult& line) {
    return line.shared_wavefronts - std::min(line.shared_wavefronts, line.ideal_shared_wavefronts);
  };
  for (const auto* line : highest(kernel, kHotLines, excess)) {
    Row& row = table.add(
        {decimal(conflict_ways(*line)) + "-way", grouped(excess(*line)), address_of(*line), line->text, line->source});
    row.link = anchor_of(index, line->address);
  }
  return table;
}

}  // namespace

Table listing_table(const KernelResult& kernel) {
  Table table{{{"time", Kind::heat},
               {"executed"},
               {"pipe", Kind::label},
               {"stall", Kind::label},
               {"sets", Kind::label},
               {"waits", Kind::label},
               {"address"},
               {"instruction", Kind::code}}};
  const auto total = warp_cycles_of(kernel);
  std::vector<const InstructionResult*> rows;
  for (const auto& line : kernel.listing) {
    const Cell time = line.stalls.empty() ? Cell("") : Cell(ratio(total_of(line.stalls), total));
    Row& row = table.add({time, grouped(line.executions), line.pipe, stall_field(line.control),
                          sets_field(line.control), waits_field(line.control), address_of(line), line.text});
    row.note = remarks_on(line, kernel);
    if (rows.empty() || rows.back()->source != line.source) row.caption = line.source;
    rows.push_back(&line);
  }
  add_measured_column(table, kernel, rows);
  return table;
}

std::string anchor_of(std::size_t kernel, std::uint64_t address) { return fmt::format("k{}-{:#x}", kernel, address); }

std::uint64_t hottest_address(const KernelResult& kernel, const std::string& source) {
  return std::ranges::max_element(kernel.listing, {},
                                  [&](const InstructionResult& instruction) {
                                    return std::pair(instruction.source == source, total_of(instruction.stalls));
                                  })
      ->address;
}

std::string cited(const InstructionResult& instruction) { return address_of(instruction) + " " + instruction.text; }

void add_hot_spots(Document& document, const Result& result) {
  for (std::size_t index = 0; index < result.kernels.size(); ++index) {
    const KernelResult& kernel = result.kernels[index];
    const auto add = [&](std::string_view title, Table table) {
      if (table.rows.empty()) return;
      document.heading(heading_for(title, kernel, result));
      document.add(std::move(table));
    };
    add("Hottest source lines", hot_line_table(kernel, index));
    add("Shared-memory bank conflicts", conflict_table(kernel, index));
    add("Hottest instructions", hot_instruction_table(kernel, index));
  }
}

void add_listing(Document& document, const Result& result) {
  for (const KernelResult& kernel : result.kernels) {
    document.heading(heading_for("Listing", kernel, result));
    document.aside(std::string(kListingLegend));
    document.add(listing_table(kernel));
  }
}

}  // namespace smsp
