#include "exec/prepare.hpp"

#include <fmt/core.h>

#include "exec/launch/launch.hpp"
#include "exec/lowering.hpp"
#include "exec/script.hpp"

namespace smsp {
namespace {

PreparedKernel prepare_alone(const Program& program, const Launch& launch, const Arch& arch,
                             const RunOptions& options) {
  const auto prepared =
      std::make_shared<const PreparedLaunch>(std::make_shared<const CompiledKernel>(program, arch), launch, arch);
  std::vector<Assignment> all(prepared->shape().grid_in_clusters().size());
  for (std::size_t cluster = 0; cluster < all.size(); ++cluster) all[cluster].cluster = cluster;
  return prepared->job_for(std::move(all), options);
}

}  // namespace

PreparedKernel prepare(const Kernel& kernel, const Arch& arch, const RunOptions& options) {
  const Program& program = kernel.program;
  if (program.instructions.empty()) throw InputError(fmt::format("{}: there are no instructions", program.file));
  const auto* script = std::get_if<Script>(&kernel.run);
  PreparedKernel prepared = script != nullptr ? prepare_script(program, *script, arch)
                                              : prepare_alone(program, std::get<Launch>(kernel.run), arch, options);
  prepared.job.ops = lower(program, arch);
  return prepared;
}

}  // namespace smsp
