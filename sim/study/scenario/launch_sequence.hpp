// The launches of a capture on one device, each made ready to run after those before it.
#pragma once

#include "exec/launch/deadlock.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

class LaunchSequence {
 public:
  /// Compiles each kernel's code once, and surveys each distinct launch once, on all cores.
  LaunchSequence(const Sources& sources, const Arch& arch, const Query& query, const Progress& progress = {});

  /// The index of the first launch that runs exactly as this one does.
  [[nodiscard]] std::size_t first_alike(std::size_t index) const;
  /// Throws the InputError that keeps the launch from running. Adds its assumptions to `assumptions`.
  [[nodiscard]] Subject subject(std::size_t index, std::vector<std::string>& assumptions) const;

 private:
  struct Code {
    std::shared_ptr<const CompiledKernel> kernel;
    std::vector<std::string> assumptions;
    std::optional<InputError> fault;
  };
  struct Entry {
    const Code* code = nullptr;
    std::shared_ptr<const grid::Grid> grid;
    grid::Conditions conditions;
    std::optional<InputError> fault;
    std::optional<exec::Deadlock> deadlock;  ///< kept whole, for its assumptions to be put into words
  };

  void follow_l2(const Arch& arch, bool cold);
  void compile_code(const CapturedCode& inputs, const Arch& arch, const Query& query);

  const Capture& capture_;
  std::size_t device_;
  std::map<std::pair<std::filesystem::path, std::string>, Code> code_;  ///< by file and kernel
  std::vector<Entry> entries_;
};

/// The launch that --launch or --kernel picks, or the only one. Throws InputError.
std::size_t chosen_launch(const Capture& capture, const KernelQuery& query);

}  // namespace smsp
