#include "study/commands/sweep_axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "sass/input/kernel_choice.hpp"
#include "study/options/values.hpp"
#include "study/scenario/sources.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// `set` puts one of the values into a query.
template <class Value, class Set>
SweepAxis axis_of(std::string key, const std::vector<Labelled<Value>>& values, Set set) {
  SweepAxis axis{std::move(key), {}, [values, set](Query& at, std::size_t index) { set(at, values[index].value); }};
  std::ranges::transform(values, std::back_inserter(axis.labels), &Labelled<Value>::label);
  return axis;
}

template <class Value>
std::vector<Labelled<Value>> labelled_as_printed(const std::vector<Value>& values) {
  std::vector<Labelled<Value>> labelled;
  labelled.reserve(values.size());
  for (const Value& value : values) labelled.push_back({fmt::format("{}", value), value});
  return labelled;
}

/// Reading a file fails when several kernels match, and the error names them.
std::vector<std::string> kernels_that_answer(const Query& query) {
  try {
    const Sources sources = read_sources(query);
    if (sources.inputs.empty() || sources.inputs.front().is_trace) {
      throw InputError({query.kernels.front().file}, "--each-kernel needs a file of compiled kernels");
    }
    return {demangled(sources.inputs.front().kernels.front().program.name)};
  } catch (const SeveralKernels& several) {
    std::vector<std::string> names;
    std::ranges::transform(several.names, std::back_inserter(names), demangled);
    return names;
  }
}

void add_axes_of_settings(const SweepLists& lists, std::vector<SweepAxis>& axes) {
  for (const auto& [key, values] : lists.settings) {
    if (std::ranges::count(axes, key, &SweepAxis::key) > 0) {
      throw InputError(fmt::format("--set: {0} is given twice; write its values as {0}=V1,V2", key));
    }
    if (key == kWarpsKey) throw InputError("--set: warps are not part of the architecture; use --warps");
    if (values.empty()) throw InputError(fmt::format("--set: {} has no value to try", key));
    axes.push_back(axis_of(key, labelled_as_printed(values), [name = key](Query& at, const std::string& value) {
      at.settings.push_back({name, value});
    }));
  }
}

void check_launch_lists(const KernelQuery& kernel, const SweepLists& lists) {
  if (!lists.threads.empty() && (kernel.grid || !lists.grids.empty())) {
    throw InputError("--threads and --grid both set the grid; give one or the other");
  }
  if (!lists.threads.empty() && !kernel.block && lists.blocks.empty()) throw InputError("--threads needs --block");
  if (lists.each_kernel && !lists.kernels.empty()) throw InputError("--each-kernel takes at most one name in --kernel");
}

void add_axes_of_launch(const Query& base, const SweepLists& lists, std::vector<SweepAxis>& axes) {
  if (lists.each_kernel || !lists.kernels.empty()) {
    axes.push_back(axis_of("kernel", labelled_as_printed(lists.each_kernel ? kernels_that_answer(base) : lists.kernels),
                           [](Query& at, const std::string& name) { at.kernels.front().kernel = name; }));
  }
  for (const auto& [position, values] : lists.arguments) {
    const auto pass = [index = position](Query& at, const Argument& value) {
      at.kernels.front().arguments[index] = value;
    };
    axes.push_back(axis_of(fmt::format("arg{}", position), values, pass));
  }
  if (!lists.grids.empty()) {
    axes.push_back(axis_of("grid", lists.grids, [](Query& at, Dim3 grid) { at.kernels.front().grid = grid; }));
  }
  if (!lists.blocks.empty()) {
    axes.push_back(axis_of("block", lists.blocks, [](Query& at, Dim3 block) { at.kernels.front().block = block; }));
  }
}

/// The least grid of such blocks that has so many threads.
Dim3 grid_covering(std::vector<std::uint32_t> threads, Dim3 block) {
  const std::array sizes = {block.x, block.y, block.z};
  for (std::size_t axis = 0; axis < std::min(threads.size(), sizes.size()); ++axis) {
    threads[axis] = (threads[axis] + sizes[axis] - 1) / sizes[axis];
  }
  return checked_shape("--grid", std::move(threads));
}

}  // namespace

std::vector<SweepAxis> axes_of(const SweepQuery& query) {
  const SweepLists& lists = query.lists;
  if (query.base.kernels.empty()) throw InputError("there is no FILE to simulate");
  std::vector<SweepAxis> axes;
  add_axes_of_settings(lists, axes);
  check_launch_lists(query.base.kernels.front(), lists);
  add_axes_of_launch(query.base, lists, axes);
  if (!lists.warps.empty()) {
    axes.push_back(axis_of(std::string(kWarpsKey), labelled_as_printed(lists.warps),
                           [file = lists.file](Query& at, int warps) { at.kernels[file].warps = warps; }));
  }
  if (axes.empty()) {
    throw InputError(
        "there is nothing to sweep; give --warps 1..16, --block 128/256, --each-kernel or --set KEY=V1,V2");
  }
  return axes;
}

std::vector<std::size_t> values_at(const std::vector<SweepAxis>& axes, std::size_t point) {
  std::vector<std::size_t> values(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    values[axis] = point % axes[axis].labels.size();
    point /= axes[axis].labels.size();
  }
  return values;
}

Query query_at(const SweepQuery& query, const std::vector<SweepAxis>& axes, std::size_t point) {
  Query at = query.base;
  const std::vector<std::size_t> values = values_at(axes, point);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis].apply(at, values[axis]);
  KernelQuery& first = at.kernels.front();
  if (!query.lists.threads.empty()) first.grid = grid_covering(query.lists.threads, first.block.value());
  return at;
}

}  // namespace smsp
