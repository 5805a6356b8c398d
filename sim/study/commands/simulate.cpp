#include "study/commands/simulate.hpp"

#include "smsp/simulate.hpp"
#include "study/commands/examine.hpp"
#include "study/metrics/figures.hpp"
#include "study/options/request.hpp"
#include "study/options/typed_query.hpp"

namespace smsp {

Result simulate_query(const Query& query) {
  const Sources sources = read_sources(query);
  if (query.settings.empty()) return examine(sources, query);

  Query changed = query;
  const bool derive_anew = settings_change_control(sources, query);
  changed.derive_control |= derive_anew;
  Result result = examine(sources, changed);
  if (derive_anew) remark(result, kControlDerivedForSettings);

  const Query unchanged{.kernels = query.kernels,
                        .derive_control = changed.derive_control,
                        .fast_forward = query.fast_forward,
                        .max_instructions = query.max_instructions,
                        .cold = query.cold,
                        .every_block = query.every_block,
                        .findings = false};
  try {
    result.set_speedup = speedup_over(examine(sources, unchanged), result);
  } catch (const InputError& error) {
    // The settings may be what lets the kernel run at all, as with more shared memory.
    remark(result, std::string("There is no run without --set to compare with: ") + error.what());
  }
  return result;
}

Result simulate(const Request& request) { return simulate_query(query_of(request)); }

Result simulate(const LoadedKernel& kernel, const KernelOptions& run, const Options& options) {
  return simulate_query(typed_query(kernel, run, options));
}

}  // namespace smsp
