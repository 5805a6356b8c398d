// Reads the files that a request names, and chooses the GPU to run them on. Everything here throws InputError.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arch/load.hpp"
#include "program/capture/capture.hpp"
#include "sass/input/read.hpp"
#include "smsp/request.hpp"
#include "study/scenario/access_samples.hpp"
#include "study/scenario/captured_code.hpp"

namespace smsp {

/// A request's files, read once for all the runs of a study.
struct Sources {
  std::string arch;  ///< as load_arch takes it
  std::vector<Input> inputs;
  std::optional<Capture> capture;  ///< in place of the inputs
  std::shared_ptr<const CapturedCode> captured_code;
  std::vector<std::string> assumptions;
  std::shared_ptr<AccessSamples> samples;  ///< only of a loaded kernel
};

/// Leaves `arch` empty when neither the request nor the files name a GPU.
Sources read_files(const Request& request);

/// Reads the files likewise, and falls back on the default GPU.
Sources read_sources(const Request& request);

bool names_capture(const KernelRequest& kernel);

/// Whether this is a shipped GPU with nothing changed, so that its name alone says what it is.
bool is_as_shipped(const std::string& which, const std::vector<Setting>& settings);

/// Works as load_arch does, but caches the shipped GPUs, since loading one takes longer than simulating a short loop.
/// A file is always read again, because it may have changed.
Arch arch_for(const std::string& which, const std::vector<Setting>& settings);

}  // namespace smsp
