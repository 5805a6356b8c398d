#include "study/options/typed_request.hpp"

#include <fmt/core.h>

#include <array>

#include "support/error.hpp"

namespace smsp {
namespace {

constexpr int kMostPhases = 10'000;
constexpr std::array<std::string_view, 3> kAccessNames = {"coalesced", "broadcast", "random"};

void add_kernel(Request& request, const LoadedKernel& kernel, const KernelOptions& run) {
  if (!kernel.sources) throw InputError("a LoadedKernel must come from smsp::load or smsp::load_content");
  KernelRequest added{.file = kernel.file,
                      .warps = run.warps,
                      .iterations = run.iterations,
                      .loop = run.loop,
                      .grid = run.grid,
                      .block = run.block,
                      .shared_bytes = run.shared_bytes,
                      .registers = run.registers,
                      .cluster = run.cluster,
                      .launch = run.launch ? run.launch : kernel.launch,
                      .values = run.arguments,
                      .loaded = kernel.sources};
  for (const auto& [address, count] : run.trips) added.trips.push_back(fmt::format("{:#x}={}", address, count));
  for (const auto& [address, share] : run.taken) added.taken.push_back(fmt::format("{:#x}={}", address, share));
  for (const auto& [address, pattern] : run.access) {
    added.access.push_back(fmt::format("{:#x}={}", address, kAccessNames.at(static_cast<std::size_t>(pattern))));
  }
  request.kernels.push_back(std::move(added));
}

}  // namespace

Request request_of(const LoadedKernel& kernel, const KernelOptions& run, const Options& options) {
  if (options.phases < 1 || options.phases > kMostPhases) {
    throw InputError(
        fmt::format("--phases: expected a whole number from 1 to {}, got {}", kMostPhases, options.phases));
  }
  Request request{.arch = options.arch ? options.arch : kernel.arch,
                  .derive_control = options.derive_control,
                  .fast_forward = options.fast_forward,
                  .max_instructions = options.max_instructions,
                  .phases = options.phases,
                  .listing = options.listing,
                  .explain = options.explain,
                  .timeline = options.timeline,
                  .cold = options.cold,
                  .every_block = options.every_block,
                  .findings = options.findings};
  for (const auto& [key, value] : options.settings) request.settings.push_back(fmt::format("{}={}", key, value));
  add_kernel(request, kernel, run);
  for (const KernelRun& other : options.beside) add_kernel(request, other.kernel, other.options);
  return request;
}

}  // namespace smsp
