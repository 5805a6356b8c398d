// The launches of a capture on one device, each made ready to run after those before it. They run over and over, so the
// first finds what the last left.
#pragma once

#include "program/device/span.hpp"
#include "study/scenario/repertoire.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

class LaunchSequence {
 public:
  /// Compiles each kernel's code once, on all cores.
  LaunchSequence(const Sources& sources, const Arch& arch, const Query& query);

  /// Goes on to a launch and runs it. Of those before it, only the ones that can have left it anything are surveyed.
  void skip_to(std::size_t index);
  /// Runs some more launches, and returns those of them that are like no earlier one.
  std::vector<std::size_t> run_some();
  /// How many steps of the program have run, and how many it has.
  [[nodiscard]] std::pair<std::size_t, std::size_t> progress() const { return {next_, steps_.size()}; }

  // Of a launch that has run.
  /// The first launch that takes as long, and for the same reasons.
  [[nodiscard]] std::size_t first_alike(std::size_t index) const { return entries_[index].first_alike; }
  /// Throws what keeps the launch from running. Adds its assumptions to `assumptions`.
  Subject subject(std::size_t index, std::vector<std::string>& assumptions);

 private:
  struct Code {
    device::Kernel kernel;
    std::shared_ptr<const device::Reach> reach;  ///< the kernel's, for subjects, which may outlive this
    std::vector<std::string> assumptions;
  };
  struct Entry {
    const Code* code = nullptr;  ///< none if the launch could not be read, or is another device's
    std::size_t work = 0;
    std::size_t first_alike = 0;
    grid::Conditions conditions;  ///< if it is that one
  };

  void compile_code(const CapturedCode& inputs, const Query& query);
  std::optional<device::ArrayUse> use_of_array(std::size_t launch, std::uint64_t address);
  void list_steps(const Query& query);
  [[nodiscard]] std::size_t work_at(std::size_t step) const { return steps_[step % steps_.size()]; }
  [[nodiscard]] std::string steps_since_last_run() const;
  [[nodiscard]] bool is_code_pushed_out() const;
  grid::Conditions next_conditions_of(std::size_t work);
  void run_launch(std::size_t index);

  const Capture& capture_;
  const Arch& arch_;
  std::size_t device_;
  bool is_cold_;
  std::map<std::pair<std::filesystem::path, std::string>, Code> code_;  ///< by file and kernel
  std::vector<Entry> entries_;
  Repertoire repertoire_;
  std::map<std::size_t, std::vector<device::ArrayUse>> array_uses_;  ///< by the first work of a kind
  std::vector<std::size_t> steps_;                                   ///< the works, in the order in which they run
  std::map<std::size_t, std::size_t> launch_at_;                     ///< by step
  std::size_t next_ = 0;                                             ///< of the steps
  std::map<std::string, std::size_t> by_history_;                    ///< launches, by steps_since_last_run
  std::multimap<std::size_t, std::size_t> unlike_;  ///< the launches that are like no earlier one, by their kind
};

/// The launch that --launch or --kernel picks, or the only one. Throws InputError.
std::size_t chosen_launch(const Capture& capture, const KernelQuery& query);

}  // namespace smsp
