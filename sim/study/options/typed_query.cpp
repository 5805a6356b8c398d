#include "study/options/typed_query.hpp"

#include <fmt/core.h>

#include <array>

#include "study/options/values.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

constexpr int kMostPhases = 10'000;
/// In the order of Access.
constexpr std::array kAccessPatterns = {AccessPattern::coalesced, AccessPattern::broadcast, AccessPattern::random};

DataBehaviour data_behaviour_of(const KernelOptions& run) {
  DataBehaviour data{.trips = run.trips, .share_taken = run.taken};
  for (const auto& [address, access] : run.access) {
    data.access[address] = kAccessPatterns.at(static_cast<std::size_t>(access));
  }
  check_data_behaviour(data);
  return data;
}

KernelQuery typed_kernel(const LoadedKernel& kernel, const KernelOptions& run) {
  if (!kernel.sources) throw InputError("a LoadedKernel must come from smsp::load or smsp::load_content");
  return {.file = kernel.file,
          .loaded = kernel.sources,
          .launch = run.launch ? run.launch : kernel.launch,
          .warps = run.warps,
          .iterations = run.iterations,
          .loop = run.loop,
          .grid = shape_if_given("--grid", run.grid),
          .block = shape_if_given("--block", run.block),
          .cluster = shape_if_given("--cluster", run.cluster),
          .shared_bytes = run.shared_bytes,
          .registers = run.registers,
          .values = run.arguments,
          .data = data_behaviour_of(run)};
}

}  // namespace

Query typed_query(const LoadedKernel& kernel, const KernelOptions& run, const Options& options) {
  if (options.phases < 1 || options.phases > kMostPhases) {
    throw InputError(
        fmt::format("--phases: expected a whole number from 1 to {}, got {}", kMostPhases, options.phases));
  }
  Query query{.kernels = {typed_kernel(kernel, run)},
              .arch = options.arch ? options.arch : kernel.arch,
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
  for (const auto& [key, value] : options.settings) query.settings.push_back({key, value});
  for (const KernelRun& other : options.beside) query.kernels.push_back(typed_kernel(other.kernel, other.options));
  return query;
}

}  // namespace smsp
