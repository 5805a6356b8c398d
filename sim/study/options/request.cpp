#include "study/options/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "study/options/arguments.hpp"
#include "study/options/values.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

KernelQuery parse_kernel(const KernelRequest& request) {
  KernelQuery query{.file = request.file,
                    .text = request.text,
                    .loaded = request.loaded,
                    .form = request.form,
                    .kernel = request.kernel,
                    .nvcc_options = request.nvcc_options,
                    .launch = request.launch,
                    .warps = request.warps,
                    .iterations = request.iterations,
                    .loop = request.loop,
                    .grid = shape_if_given("--grid", request.grid),
                    .block = shape_if_given("--block", request.block),
                    .cluster = shape_if_given("--cluster", request.cluster),
                    .shared_bytes = request.shared_bytes,
                    .registers = request.registers,
                    .values = request.values,
                    .data = parse_data_behaviour(request)};
  for (const std::string& text : request.arguments) query.arguments.push_back(parse_argument(text));
  return query;
}

/// Empty unless the argument holds a list. Only numbers make one: a file's name or a tensor map may hold the same
/// signs.
std::vector<std::string> listed_values(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) return {};
  const std::string text = argument.substr(equals + 1);
  if (text.starts_with('@') || is_one_of(argument.substr(0, equals), {"tensormap", "bytes"})) return {};
  std::vector<std::string> values;
  for (const std::string& list : alternatives_in(text)) {
    std::ranges::move(expand_list("--arg", list), std::back_inserter(values));
  }
  return values.size() > 1 ? values : std::vector<std::string>();
}

/// Moves the lists among `arguments` to `lists`, and leaves one value of each.
void take_listed_arguments(std::vector<std::string>& arguments, SweepLists& lists) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    std::string& argument = arguments[index];
    const std::string type = argument.substr(0, argument.find('='));
    for (const std::string& value : listed_values(argument)) {
      argument = fmt::format("{}={}", type, value);
      lists.arguments[index].push_back({value, parse_argument(argument)});
    }
  }
}

std::vector<Labelled<Dim3>> parse_shapes(std::string_view option, const std::vector<std::string>& texts) {
  std::vector<Labelled<Dim3>> shapes;
  shapes.reserve(texts.size());
  for (const std::string& text : texts) shapes.push_back({text, checked_shape(option, parse_sizes(option, text))});
  return shapes;
}

}  // namespace

Query query_of(const Request& request) {
  Query query{.arch = request.arch,
              .derive_control = request.derive_control,
              .fast_forward = request.fast_forward,
              .max_instructions = request.max_instructions,
              .phases = request.phases,
              .listing = request.listing,
              .explain = request.explain,
              .timeline = request.timeline,
              .cold = request.cold,
              .every_block = request.every_block,
              .findings = request.findings,
              .overview = request.overview};
  for (const KernelRequest& kernel : request.kernels) query.kernels.push_back(parse_kernel(kernel));
  for (const std::string& text : request.settings) {
    auto [key, value] = split_assignment("--set", text, "KEY=VALUE");
    query.settings.push_back({std::move(key), std::move(value)});
  }
  return query;
}

SweepQuery sweep_query_of(SweepRequest request) {
  SweepLists lists{.kernels = request.launches.kernels,
                   .each_kernel = request.launches.each_kernel,
                   .grids = parse_shapes("--grid", request.launches.grids),
                   .blocks = parse_shapes("--block", request.launches.blocks),
                   .threads = request.launches.threads,
                   .warps = request.warps,
                   .file = request.file};
  for (const std::string& text : std::exchange(request.base.settings, {})) {
    const auto [key, list] = split_assignment("--set", text, "KEY=V1,V2,...");
    lists.settings.push_back({key, expand_list("--set", list)});
  }
  if (!request.base.kernels.empty()) take_listed_arguments(request.base.kernels.front().arguments, lists);
  return {query_of(request.base), std::move(lists)};
}

}  // namespace smsp
