// What the tests of paths share: a launch from a few lines of SASS, and the steps of its warps.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "arch/load.hpp"
#include "catch.hpp"
#include "exec/launch/launch.hpp"
#include "sass/input/read.hpp"
#include "timing/lowering/prepare.hpp"

namespace smsp {

using exec::Assumed;
/// Assumptions, each with its address.
using Made = std::vector<std::pair<Assumed, std::uint64_t>>;

inline const Arch& h100() {
  static const Arch arch = load_arch("h100");
  return arch;
}

inline Argument word(std::uint32_t value) { return {.bits = value}; }
inline Argument long_word(std::uint64_t value) { return {.bytes = 8, .alignment = 8, .bits = value}; }
inline Argument buffer(std::optional<std::uint64_t> bytes = {}) {
  return {.kind = Argument::Kind::pointer, .bytes = 8, .alignment = 8, .buffer_bytes = bytes};
}
inline Launch one_warp(std::vector<Argument> arguments = {}, DataBehaviour data = {}) {
  return {.grid = Dim3{}, .block = {kWarpLanes}, .arguments = std::move(arguments), .data = std::move(data)};
}
inline Program program_of(const std::string& sass) { return read_text(sass, "f").kernels.front().program; }

/// Parameters start at c[0x0][0x210], and instruction n is at address 16 n.
class Launched {
 public:
  explicit Launched(const std::string& sass, const Launch& launch = one_warp()) : Launched(program_of(sass), launch) {}
  Launched(Program program, const Launch& launch)
      : program_(std::move(program)), kernel_(prepare({.program = program_, .run = launch}, h100())) {}
  Launched(const Launched&) = delete;

  [[nodiscard]] const Job& job() const { return kernel_.job; }
  [[nodiscard]] Occupancy occupancy() const { return kernel_.occupancy.value_or(Occupancy{}); }

  [[nodiscard]] std::vector<Step> steps(std::uint64_t block = 0, int warp = 0) const {
    const auto path = job().path(block, warp, 0);
    std::vector<Step> all;
    while (all.empty() || all.back().details.flow != Flow::exit) path->next(all.emplace_back());
    return all;
  }

  /// The steps that end at an opcode.
  [[nodiscard]] std::vector<Step> at(std::string_view opcode, std::uint64_t block = 0, int warp = 0) const {
    std::vector<Step> all = steps(block, warp);
    std::erase_if(all, [&](const Step& step) { return program_.instructions[step.last].opcode != opcode; });
    return all;
  }

  /// NANOSLEEP shows what a path computed: "time@lanes" for each that runs.
  [[nodiscard]] std::string sleeps(std::uint64_t block = 0, int warp = 0) const {
    std::string text;
    for (const Step& step : at("NANOSLEEP", block, warp)) {
      text += fmt::format("{}{}@{:x}", text.empty() ? "" : " ", step.details.count, step.details.lanes);
    }
    return text;
  }

  /// Those of the paths that have run so far.
  [[nodiscard]] Made assumptions() const {
    Made made;
    for (const exec::Assumption& each : kernel_.guesses()) made.emplace_back(each.what, each.address);
    return made;
  }

 private:
  Program program_;
  PreparedKernel kernel_;
};

/// The first line of the message with which a launch is refused, before or while its first warp runs.
inline std::string refusal_of(const Program& program, const Launch& launch) {
  try {
    return fmt::format("accepted, in {} steps", Launched(program, launch).steps().size());
  } catch (const InputError& error) {
    const std::string message = error.what();
    return message.substr(0, message.find('\n'));
  }
}
inline std::string refusal_of(const std::string& sass, const Launch& launch = one_warp()) {
  return refusal_of(program_of(sass), launch);
}

}  // namespace smsp
