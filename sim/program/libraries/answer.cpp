#include "program/libraries/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "exec/compute/fault.hpp"
#include "program/libraries/compute.hpp"
#include "program/libraries/recipe_json.hpp"
#include "program/libraries/rows.hpp"
#include "timing/estimates/estimate.hpp"

namespace smsp::libraries {
namespace {

using device::Range;

/// A step's tensor in all repeats of the recipe.
struct Places {
  std::vector<std::uint64_t> starts;  ///< from a table, or else only the first
  std::int64_t bytes_apart = 0;

  [[nodiscard]] std::uint64_t at(std::int64_t repeat) const {
    return starts.size() > 1 ? starts[repeat] : starts[0] + repeat * bytes_apart;
  }
};

/// From the tensor's lowest byte to its highest.
Range range_within_allocation(const Tensor& tensor, const Call& call, device::Memory& memory) {
  // These are doubles, since a program may give sizes that overflow.
  const double bytes = bytes_of(tensor.element);
  auto lower = static_cast<double>(tensor.address);
  double upper = lower + bytes;
  for (std::size_t index = 0; index < tensor.sizes.size(); ++index) {
    const double reach =
        bytes * static_cast<double>(tensor.sizes[index] - 1) * static_cast<double>(tensor.strides[index]);
    (reach < 0 ? lower : upper) += reach;
  }
  const device::Allocation* const home = memory.find(tensor.address);
  if (home == nullptr) {
    throw exec::KernelFault(
        exec::Fault::illegal_address,
        fmt::format("{} uses the address {:#x}, which is in no allocation of the GPU's", call.name, tensor.address));
  }
  if (lower < static_cast<double>(home->range.lower()) || upper > static_cast<double>(home->range.upper())) {
    throw exec::KernelFault(
        exec::Fault::illegal_address,
        fmt::format("{} uses {:.0f} bytes from {:#x}, which go beyond the allocation of {} bytes at {:#x}", call.name,
                    upper - lower, tensor.address, device::bytes_in(home->range), home->address()));
  }
  return {static_cast<std::uint64_t>(lower), static_cast<std::uint64_t>(upper)};
}

Places places_of(const Tensor& tensor, const Call& call, device::Context& context) {
  const std::int64_t bytes_apart = tensor.apart * bytes_of(tensor.element);
  if (!tensor.is_table) return {{tensor.address}, bytes_apart};
  const Tensor table{Element::int64, tensor.address, {call.recipe.repeats}, {1}};
  const std::string pointers = context.read(range_within_allocation(table, call, context.memory()));
  Places places{std::vector<std::uint64_t>(call.recipe.repeats)};
  std::memcpy(places.starts.data(), pointers.data(), pointers.size());
  for (std::uint64_t& start : places.starts) start += bytes_apart;
  return places;
}

void add_accesses(const Step& step, const Places& places, const Call& call, device::Memory& memory,
                  device::Footprint& footprint) {
  Tensor tensor = step.tensor;
  if (!tensor.is_table) {
    tensor.sizes.push_back(call.recipe.repeats);
    tensor.strides.push_back(tensor.apart);
  }
  const Sizes packed = packed_strides(tensor.sizes, tensor.strides);
  const bool has_no_gaps = repeated_strides(tensor.sizes, packed, tensor.sizes) ==
                           repeated_strides(tensor.sizes, tensor.strides, tensor.sizes);
  for (const std::uint64_t start : places.starts) {
    tensor.address = start;
    const Range range = range_within_allocation(tensor, call, memory);
    (step.op == Op::load ? footprint.may_read : footprint.may_write) += range;
    if (step.op == Op::store && has_no_gaps) footprint.overwritten += range;
  }
}

}  // namespace

nlohmann::json answer(const nlohmann::json& question, device::Context& context, const Arch& arch) {
  // In a microsecond of a GPU's a library does about as much as a CPU does for so many warp instructions.
  constexpr double kEffortInMicrosecond = 1e5;
  const Call call = question;
  const double microseconds = estimates::duration_microseconds(call.shape, arch);
  const std::string text = question.dump();
  device::LibraryWork work{.name = call.name,
                           .digest = device::digest_of(std::as_bytes(std::span(text))),
                           .effort = static_cast<std::uint64_t>(microseconds * kEffortInMicrosecond)};
  std::vector<Places> places(call.recipe.steps.size());
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Step& step = call.recipe.steps[index];
    if (step.op != Op::load && step.op != Op::store) continue;
    places[index] = places_of(step.tensor, call, context);
    work.digest = device::digest_of(std::as_bytes(std::span(places[index].starts)), work.digest);
    add_accesses(step, places[index], call, context.memory(), work.footprint);
  }
  work.compute = [recipe = call.recipe, places](const device::LibraryWork::Find& find) {
    compute(recipe, [&](std::size_t step, std::int64_t repeat) { return find(places[step].at(repeat)); });
  };

  nlohmann::json buffers = nlohmann::json::array();
  for (const Range& range : work.footprint.may_read + work.footprint.may_write)
    buffers.push_back({{"address", range.lower()}, {"bytes", device::bytes_in(range)}});
  context.call_library(std::move(work));
  return {{"name", call.name},
          {"library", call.library},
          {"shape", estimates::describe(call.shape)},
          {"model", estimates::json_of(call.shape)},
          {"estimated_microseconds", microseconds},
          {"buffers", std::move(buffers)}};
}

}  // namespace smsp::libraries
