// Reads the files that a query names, and chooses the GPU to run them on. Everything here throws InputError.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arch/load.hpp"
#include "program/capture/capture.hpp"
#include "sass/input/read.hpp"
#include "study/options/query.hpp"
#include "study/scenario/access_samples.hpp"
#include "study/scenario/captured_code.hpp"

namespace smsp {

/// A query's files, read once for all the runs of a study.
struct Sources {
  std::string arch;           ///< as load_arch takes it
  std::vector<Setting> card;  ///< what makes of that the card of a capture or a profile, if it is not shipped
  std::vector<Input> inputs;
  std::optional<Capture> capture;  ///< in place of the inputs
  std::size_t device = 0;          ///< the one of the capture's that `arch` stands for
  std::shared_ptr<const CapturedCode> captured_code;
  std::vector<std::string> assumptions;
  std::shared_ptr<AccessSamples> samples;  ///< only of a loaded kernel
};

/// Leaves `arch` empty when neither the query nor the files name a GPU.
Sources read_files(const Query& query);

/// Takes the default GPU when neither the query nor the files name one.
Sources read_sources(const Query& query);

/// The same capture, for the launches of another of its devices.
Sources on_device(Sources sources, std::size_t device, const Query& query);

bool names_capture(const KernelQuery& kernel);

/// What to compile for, and which code to take from a file that has several.
std::optional<std::string> target_of(const std::string& gpu);

/// Whether this is a shipped GPU with nothing changed, so that its name alone says what it is.
bool is_as_shipped(const std::string& which, const std::vector<Setting>& settings);

/// Works as load_arch does, but caches the shipped GPUs, since loading one takes longer than simulating a short loop.
/// A file is always read again, because it may have changed.
Arch arch_for(const std::string& which, const std::vector<Setting>& settings);

/// The GPU of the sources, with these settings on top.
Arch arch_for(const Sources& sources, const std::vector<Setting>& settings);

}  // namespace smsp
