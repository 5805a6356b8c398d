#include "study/commands/sweep_axes.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <climits>

#include "sass/input/kernel_choice.hpp"
#include "study/options/values.hpp"
#include "study/scenario/scenario.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

std::vector<std::string> pieces_of(const std::string& text, const char* separator) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, boost::is_any_of(separator));
  return pieces;
}

SweepAxis axis_of_sizes(const std::string& key, const std::vector<std::string>& values,
                        std::vector<std::uint32_t> KernelRequest::*sizes) {
  return {key, values, [key, sizes](Request& at, const std::string& value) {
            std::vector<std::uint32_t>& target = at.kernels.front().*sizes;
            target.clear();
            for (const std::string& size : pieces_of(value, ","))
              target.push_back(parse_count("--" + key, size, 1, INT_MAX));
          }};
}

/// Reading a file fails when several kernels match, and the error names them.
std::vector<std::string> kernels_that_answer(const Request& request) {
  try {
    const Sources sources = read_sources(request);
    if (sources.inputs.empty() || sources.inputs.front().is_trace) {
      throw InputError({request.kernels.front().file}, "--each-kernel needs a file of compiled kernels");
    }
    return {demangled(sources.inputs.front().kernels.front().program.name)};
  } catch (const SeveralKernels& several) {
    std::vector<std::string> names;
    std::ranges::transform(several.names, std::back_inserter(names), demangled);
    return names;
  }
}

/// Only numbers make a list: a file's name or a tensor map may hold the same signs.
std::vector<std::string> values_of_argument(const std::string& type, const std::string& text) {
  if (text.starts_with('@') || is_one_of(type, {"tensormap", "bytes"})) return {text};
  std::vector<std::string> values;
  for (const std::string& list : alternatives_in(text)) {
    std::ranges::move(expand_list("--arg", list), std::back_inserter(values));
  }
  return values;
}

}  // namespace

std::vector<std::string> alternatives_in(const std::string& text) { return pieces_of(text, "/"); }

std::vector<SweepAxis> axes_of_launch(const Request& request, const LaunchLists& lists) {
  if (request.kernels.empty()) return {};
  const KernelRequest& kernel = request.kernels.front();
  if (!lists.threads.empty() && (!kernel.grid.empty() || !lists.grids.empty())) {
    throw InputError("--threads and --grid both set the grid; give one or the other");
  }
  if (!lists.threads.empty() && kernel.block.empty() && lists.blocks.empty())
    throw InputError("--threads needs --block");
  if (lists.each_kernel && !lists.kernels.empty()) throw InputError("--each-kernel takes at most one name in --kernel");
  std::vector<SweepAxis> axes;
  if (lists.each_kernel || !lists.kernels.empty()) {
    axes.push_back({"kernel", lists.each_kernel ? kernels_that_answer(request) : lists.kernels,
                    [](Request& at, const std::string& name) { at.kernels.front().kernel = name; }});
  }
  for (std::size_t index = 0; index < kernel.arguments.size(); ++index) {
    const std::size_t equals = kernel.arguments[index].find('=');
    if (equals == std::string::npos) continue;
    const std::string type = kernel.arguments[index].substr(0, equals);
    std::vector<std::string> values = values_of_argument(type, kernel.arguments[index].substr(equals + 1));
    if (values.size() < 2) continue;
    axes.push_back(
        {fmt::format("arg{}", index), std::move(values), [index, type](Request& at, const std::string& value) {
           at.kernels.front().arguments[index] = fmt::format("{}={}", type, value);
         }});
  }
  if (!lists.grids.empty()) axes.push_back(axis_of_sizes("grid", lists.grids, &KernelRequest::grid));
  if (!lists.blocks.empty()) axes.push_back(axis_of_sizes("block", lists.blocks, &KernelRequest::block));
  return axes;
}

void cover_threads(KernelRequest& kernel, const std::vector<std::uint32_t>& threads) {
  for (std::size_t axis = 0; axis < threads.size(); ++axis) {
    const std::uint32_t block = axis < kernel.block.size() ? kernel.block[axis] : 1;
    kernel.grid.push_back((threads[axis] + block - 1) / block);
  }
}

}  // namespace smsp
