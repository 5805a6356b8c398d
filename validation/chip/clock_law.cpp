// Scores the model's own function for the clock against the stored probes, with the numbers of arch/h100.yaml and with
// numbers that are fitted again without the readings that they are scored on. `clock_law READINGS_FOLDER` prints the
// table that docs/h100-chip.md shows, and then the numbers that fit all the readings best.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "arch/load.hpp"
#include "timing/chip/clock.hpp"

namespace smsp {
namespace {

/// The probe sets a launch's length in cycles, at this many for each microsecond that it asks for.
constexpr double kProbeMegahertz = 1750;
constexpr std::size_t kLaunches = 7;

/// What a sub-partition issues in one cycle of a fully busy pipe. A wgmma counts by the cycle.
struct Issue {
  Mnemonic instruction;
  double per_cycle = 1;
  int tensor_cycles = 0;
};

/// The inner loops of clock.cu, without the few instructions that pace them.
std::vector<Issue> issues_of(const std::string& work) {
  const auto has = [&](const char* word) { return work.find(word) != std::string::npos; };
  const std::string type = has("bf16") ? "BF16" : has("tf32") ? "TF32" : "F16";
  if (has("softmax")) {
    std::vector<Issue> issues = {{{"HGMMA", {type}}, 1, 1}};
    for (const char* opcode : {"FFMA", "MUFU", "FMNMX", "FADD", "FMUL"}) issues.push_back({{opcode}, 1.0 / 16});
    return issues;
  }
  if (has("wgmma")) return {{{"HGMMA", {type}}, 1, 1}};
  if (has("hmma")) return {{{"HMMA", {has("tf32") ? "1688" : "16816", type}}, 1.0 / 8, 1}};
  if (has("dmma")) return {{{"DMMA", {"16x8x8"}}, 1.0 / 32, 1}};
  if (has("dfma")) return {{{"DFMA"}, 0.5}};
  if (has("ffma")) return {{{"FFMA"}}};
  return {};
}

/// One measured clock.
struct Reading {
  std::string work;
  int card = 0;
  bool normal_data = true;
  double cycles = 0;
  double busy_cycles = 0;  ///< of all sub-partitions
  grid::Conditions conditions;
  double mhz = 0;
};
using Readings = std::vector<Reading>;

/// Each run gives two: its first launch after a rest, and the median of the other six, as a benchmark takes it.
Readings readings_in(const std::filesystem::path& file, int card, const Arch& arch) {
  Readings readings;
  for (const nlohmann::json& run : nlohmann::json::parse(std::ifstream(file))) {
    auto mhz = run.at("mhz").get<std::vector<double>>();
    if (mhz.size() != kLaunches || run.value("gap_microseconds", 0) != 0) continue;
    const auto number = [&](const char* key) { return run.at(key).get<double>(); };
    const double busy = number("microseconds") * kProbeMegahertz * number("duty");
    Reading reading{run.at("work"), card, run.at("data") == "normal", busy / number("utilisation"),
                    busy * number("sms") * arch.sub_partitions};
    grid::Traffic& traffic = reading.conditions.traffic;
    traffic.answered_bytes = traffic.delivered_bytes = number("bytes_per_cycle") * reading.cycles * number("sms");
    const bool misses_l2 = number("footprint_mib") * (1 << 20) > static_cast<double>(arch.memory.l2_bytes);
    traffic.device_read_bytes = misses_l2 ? traffic.answered_bytes : 0;
    reading.mhz = mhz.front();
    readings.push_back(reading);
    std::sort(mhz.begin() + 1, mhz.end());
    reading.mhz = (mhz[kLaunches / 2] + mhz[kLaunches / 2 + 1]) / 2;
    reading.conditions.follows_like_load = true;
    readings.push_back(reading);
  }
  return readings;
}

template <class Predicate>
Readings those_of(const Readings& readings, Predicate is_wanted) {
  Readings chosen;
  std::ranges::copy_if(readings, std::back_inserter(chosen), is_wanted);
  return chosen;
}

/// Predicted less measured, in MHz.
std::vector<double> misses_of(const Readings& readings, const Arch& arch) {
  std::vector<double> misses;
  misses.reserve(readings.size());
  const std::string* work = nullptr;
  double droop = 0;
  bool lowers_ceiling = false;
  for (const Reading& reading : readings) {
    if (work == nullptr || *work != reading.work) {
      work = &reading.work;
      droop = 0;
      lowers_ceiling = false;
      for (const Issue& issue : issues_of(*work)) {
        droop += issue.per_cycle * static_cast<double>(arch.droop_of(issue.instruction, issue.tensor_cycles));
        lowers_ceiling |= arch.class_of(issue.instruction)->tensor_clock;
      }
    }
    const grid::InstructionLoad load{std::llround(droop * reading.busy_cycles), lowers_ceiling};
    misses.push_back(grid::clock_mhz_of(load, reading.conditions, reading.cycles, arch) - reading.mhz);
  }
  return misses;
}

/// Those that arch/h100.yaml marks as fitted to this probe.
std::map<std::string, int*> fitted_numbers(Arch& arch) {
  ClockDroop& droop = arch.chip.droop;
  std::map<std::string, int*> numbers = {{"chip.droop.bf16_percent", &droop.bf16_percent},
                                         {"chip.droop.tf32_percent", &droop.tf32_percent},
                                         {"chip.droop.l2_byte_tenths", &droop.l2_byte_tenths},
                                         {"chip.droop.device_byte_tenths", &droop.device_byte_tenths},
                                         {"chip.droop.settled_from", &droop.settled_from},
                                         {"chip.droop.gentle_from", &droop.gentle_from},
                                         {"chip.droop.at_first_from", &droop.at_first_from},
                                         {"chip.droop.at_first_percent", &droop.at_first_percent}};
  for (const std::string name : {"fp32", "fp64", "mma_long", "dmma_16x8x8", "wgmma"}) {
    numbers["classes." + name + ".droop"] = &std::ranges::find(arch.classes, name, &OpcodeClass::name)->droop;
  }
  return numbers;
}

/// Least squares, by ever smaller steps along each number in turn, until no step gains.
Arch fitted_to(const Readings& readings, Arch arch) {
  const auto cost = [&] {
    double sum = 0;
    for (const double miss : misses_of(readings, arch)) sum += miss * miss;
    return sum;
  };
  double least = cost();
  for (const int parts : {10, 30, 100}) {
    for (bool gained = true; std::exchange(gained, false);) {
      for (const auto& [name, number] : fitted_numbers(arch)) {
        for (const int sign : {1, -1}) {
          const int before = std::exchange(*number, *number + sign * std::max(*number / parts, 1));
          const double changed = cost();
          if (changed >= least) *number = before;
          gained |= changed < least;
          least = std::min(least, changed);
        }
      }
    }
  }
  return arch;
}

/// Leaves out the readings with each value of `part` in turn, and scores those on a fit to the others.
template <class Part>
std::vector<double> misses_when_left_out(const Readings& readings, Part Reading::*part, const std::set<Part>& values,
                                         const Arch& arch) {
  std::vector<double> misses;
  for (const Part& value : values) {
    const Arch fit = fitted_to(those_of(readings, [&](const Reading& each) { return each.*part != value; }), arch);
    const Readings left_out = those_of(readings, [&](const Reading& each) { return each.*part == value; });
    std::ranges::copy(misses_of(left_out, fit), std::back_inserter(misses));
  }
  return misses;
}

void print_row(const std::string& numbers, const std::string& scored_on, const std::vector<double>& misses) {
  double sum = 0;
  double worst = 0;
  for (const double miss : misses) {
    sum += std::abs(miss);
    worst = std::max(worst, std::abs(miss));
  }
  fmt::print("| {} | {} | {} | {:.0f} | {:.0f} |\n", numbers, scored_on, misses.size(),
             sum / static_cast<double>(misses.size()), worst);
}

void score(const std::filesystem::path& folder) {
  const Arch shipped = load_arch("h100");
  Readings all = readings_in(folder / "clock_by_load.json", 0, shipped);
  std::ranges::copy(readings_in(folder / "clock_by_load.another_card.json", 1, shipped), std::back_inserter(all));
  const Readings normal = those_of(all, [](const Reading& each) { return each.normal_data; });
  const Readings other_data = those_of(all, [](const Reading& each) { return !each.normal_data; });
  // No other kind of work tells the weight of FFMA, DFMA or DMMA, so those cannot be left out.
  std::set<std::string> mmas;
  for (const Reading& reading : normal) {
    if (reading.work.starts_with("wgmma") || reading.work.starts_with("hmma")) mmas.insert(reading.work);
  }

  fmt::print("| Numbers | Scored on | Clocks | Mean error, MHz | Worst |\n|---|---|--:|--:|--:|\n");
  print_row("Those of `arch/h100.yaml`", "The loads that they were fitted to", misses_of(normal, shipped));
  print_row("", "Launches of 5 to 1,000 µs (`clock_in_time`)",
            misses_of(readings_in(folder / "clock_in_time.json", 0, shipped), shipped));
  print_row("", "Zeros, half zeros and numbers in [0, 1)", misses_of(other_data, shipped));
  print_row("Fitted again on one card", "The other card",
            misses_when_left_out(normal, &Reading::card, {0, 1}, shipped));
  print_row("Fitted again without one kind of MMA", fmt::format("That kind, for each of {}", mmas.size()),
            misses_when_left_out(normal, &Reading::work, mmas, shipped));
  Arch ceilings = shipped;
  ceilings.chip.droops = false;
  print_row("None: the two ceilings alone", "The loads of the first row", misses_of(normal, ceilings));

  Arch best = fitted_to(normal, shipped);
  fmt::print("\n");
  for (const auto& [name, number] : fitted_numbers(best)) fmt::print("{}: {}\n", name, *number);
}

}  // namespace
}  // namespace smsp

int main(int count, char** words) try {
  if (count != 2) {
    std::cerr << "usage: clock_law READINGS_FOLDER\n";
    return 2;
  }
  smsp::score(words[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
