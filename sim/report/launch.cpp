#include "report/launch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/listing.hpp"
#include "study/metrics/figures.hpp"
#include "study/wording/terms.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kShownPeaks = 5;
constexpr double kSmallestShownPeak = 0.005;

std::string describe_arithmetic(const Arithmetic& arithmetic) {
  std::string kind = arithmetic.kind;
  if (kind.starts_with("fp")) kind.replace(0, 2, "FP");
  return fmt::format("{} of {} {} TFLOP/s", decimal(arithmetic.teraflops), decimal(arithmetic.peak_teraflops), kind);
}

/// The bytes or the operations that go through a resource.
std::string rate_of(const Result& result, const std::string& resource) {
  const auto level = std::ranges::find(result.memory, resource, &MemoryTraffic::level);
  if (level != result.memory.end()) return decimal(level->gigabytes_per_second) + " GB/s";
  if (resource == "pipe.lsu") return "shared memory and L1 together";
  const std::string kind = resource.starts_with("pipe.fma") ? "fp32" : resource.substr(resource.find('.') + 1);
  const auto arithmetic = std::ranges::find(result.arithmetic, kind, &Arithmetic::kind);
  return arithmetic == result.arithmetic.end() ? "" : describe_arithmetic(*arithmetic);
}

/// Only a run with a listing has anything to lead to.
std::string link_to(const Result& result, std::uint64_t address) {
  return result.kernels.front().listing.empty() ? "" : anchor_of(0, address);
}

Cell hit_rate_cell(std::optional<double> rate) { return rate ? percent(*rate, 0) : ""; }

}  // namespace

std::string describe_location(const Finding& finding) {
  if (finding.addresses.empty()) return "";
  const std::size_t others = finding.addresses.size() - 1;
  return fmt::format("At {}{:#x} {}{}.", finding.source.empty() ? "" : finding.source + ", ", finding.addresses.front(),
                     finding.instruction, others > 0 ? fmt::format(", and {} more", grouped(others)) : "");
}

std::string describe_best_fix(const Finding& finding) {
  return fmt::format("Its best fix, for {}{}, gains {:.2f}x. {}", finding_in_words(finding.kind),
                     finding.source.empty() ? "" : " at " + finding.source, finding.speedup, finding.cure);
}

std::string resource_label(std::string_view resource) {
  const std::string words = resource_in_words(resource);
  return words.starts_with("the ") ? words.substr(4) : words;
}

std::string bytes_in_words(double bytes) {
  constexpr std::array kUnits = {"B", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{} {}", decimal(bytes), kUnits[unit]);
}

std::string describe_rates(const Result& result) {
  const double teraflops = teraflops_of(result);
  std::vector<std::string> rates;
  if (teraflops >= kSmallestShownPeak) rates.push_back(decimal(teraflops) + " TFLOP/s");
  for (const MemoryTraffic& level : result.memory) {
    // Where all the data stays in L2, that is the rate to tell.
    const bool stays_in_l2 = share_of(result, "device_memory") < kSmallestShownPeak;
    if (level.bytes > 0 && level.level == (stays_in_l2 ? "l2" : "device_memory")) {
      rates.push_back(fmt::format("{} GB/s of {}", decimal(level.gigabytes_per_second), resource_label(level.level)));
    }
  }
  return joined(rates, ", ");
}

void add_peaks(Document& document, const Result& result) {
  Table table{{{"resource", Column::Kind::label}, {"share"}, {"", Column::Kind::bar}, {"", Column::Kind::text}}};
  const double banks = std::max(share_of(result, "shared_memory"), share_of(result, "l1"));
  for (const auto& [resource, share] : result.throughput) {
    const bool repeats_its_part = resource == "pipe.lsu" && banks > 0.95 * share;
    const bool is_shown = table.rows.size() < kShownPeaks || is_chip_wide(resource);
    if (repeats_its_part || !is_shown || share < kSmallestShownPeak) continue;
    table.add({resource_label(resource), percent(share, 0), share, rate_of(result, resource)});
  }
  if (table.rows.empty()) return;
  document.heading("Share of the peak, on the whole GPU");
  document.add(std::move(table));
}

void add_findings(Document& document, const Result& result) {
  if (result.findings.empty()) return;
  Table table{{{"gain"}, {"if this were fixed", Column::Kind::text}}};
  for (const Finding& finding : result.findings) {
    const std::optional<double>& later = finding.speedup_after_others;
    table.add({fmt::format("{:.2f}x", finding.speedup),
               later ? fmt::format("{} Once the others are fixed, this gains {:.2f}x.", finding.text, *later)
                     : finding.text});
    if (!finding.addresses.empty()) {
      table.add({"", describe_location(finding)}).link = link_to(result, finding.addresses.front());
    }
    table.add({"", finding.cure});
  }
  if (result.findings_speedup) table.add({fmt::format("{:.2f}x", *result.findings_speedup), "All of these together."});
  document.heading("Findings");
  document.add(std::move(table));
}

void add_memory_levels(Document& document, const Result& result) {
  Table table{{{"level", Column::Kind::label}, {"moved"}, {"GB/s"}, {"reads that hit"}}};
  for (const MemoryTraffic& level : result.memory) {
    if (level.bytes == 0) continue;
    table.add({resource_label(level.level), bytes_in_words(level.bytes), decimal(level.gigabytes_per_second),
               hit_rate_cell(level.hit_rate)});
  }
  if (table.rows.empty()) return;
  document.heading("Memory");
  document.add(std::move(table));
}

void add_accesses(Document& document, const Result& result, std::size_t most) {
  if (result.accesses.empty()) return;
  Table table{
      {{"moved"}, {"sectors"}, {"ideal"}, {"L1 hits"}, {"L2 hits"}, {"address"}, {"instruction", Column::Kind::code}}};
  const bool has_lines = !result.accesses.front().source.empty();
  if (has_lines) table.columns.push_back({"", Column::Kind::text});
  for (const GlobalAccess& access : result.accesses) {
    if (table.rows.size() == most) break;
    Row& row = table.add({bytes_in_words(access.bytes), decimal(access.sectors), decimal(access.ideal_sectors),
                          hit_rate_cell(access.l1_hit_rate), hit_rate_cell(access.l2_hit_rate),
                          fmt::format("{:#x}", access.address), access.text});
    row.link = link_to(result, access.address);
    if (has_lines) row.cells.emplace_back(access.source);
  }
  document.heading("Global accesses, with their sectors for each request");
  document.add(std::move(table));
  if (result.accesses.size() > most) {
    document.aside(fmt::format("--listing shows all {}.", grouped(result.accesses.size())));
  }
}

}  // namespace smsp
