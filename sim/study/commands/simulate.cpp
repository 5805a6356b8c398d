#include "smsp/simulate.hpp"

#include "study/commands/examine.hpp"
#include "study/metrics/figures.hpp"
#include "study/options/typed_request.hpp"

namespace smsp {

Result simulate(const Request& request) {
  const Sources sources = read_sources(request);
  if (request.settings.empty()) return examine(sources, request);

  Request changed = request;
  const bool derive_anew = settings_change_control(sources, request);
  changed.derive_control |= derive_anew;
  Result result = examine(sources, changed);
  if (derive_anew) remark(result, kControlDerivedForSettings);

  const Request unchanged{.kernels = request.kernels,
                          .derive_control = changed.derive_control,
                          .fast_forward = request.fast_forward,
                          .max_instructions = request.max_instructions,
                          .cold = request.cold,
                          .every_block = request.every_block,
                          .findings = false};
  try {
    result.set_speedup = speedup_over(examine(sources, unchanged), result);
  } catch (const InputError& error) {
    // The settings may be what lets the kernel run at all, as with more shared memory.
    remark(result, std::string("There is no run without --set to compare with: ") + error.what());
  }
  return result;
}

Result simulate(const LoadedKernel& kernel, const KernelOptions& run, const Options& options) {
  return simulate(request_of(kernel, run, options));
}

}  // namespace smsp
