#include "study/scenario/large_arrays.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "program/device/reach.hpp"
#include "study/options/typed_arguments.hpp"

namespace smsp {
namespace {

/// A smaller one is copied sooner than the code is examined.
constexpr std::size_t kLargeArrayBytes = 16 << 20;

const arg::Buffer* large_array_in(const arg::Value& value) {
  const arg::Pointer* const pointer = pointer_in(value);
  const arg::Buffer* const buffer = pointer != nullptr ? pointer->buffer.get() : nullptr;
  return buffer != nullptr && buffer->memory && buffer->memory->size() >= kLargeArrayBytes ? buffer : nullptr;
}

bool may_lead_to(const device::Root& root, const Parameter& parameter) {
  using Kind = device::Root::Kind;
  if (root.kind == Kind::word)
    return root.bank == 0 && root.offset >= parameter.offset && root.offset < parameter.offset + parameter.bytes;
  if (root.kind == Kind::tensor_maps) return parameter.bytes > device::kPointerBytes;
  return root.kind == Kind::parameters || (root.kind == Kind::bank && root.bank == 0);
}

}  // namespace

std::vector<arg::Value> without_idle_content(std::vector<arg::Value> values, const Program& program, const Arch& arch) {
  if (std::ranges::none_of(values, large_array_in)) return values;
  const device::Reach reach = device::reach_of(CompiledKernel(program, arch));
  if (reach.reads_anywhere) return values;

  // Arguments that share an array go on sharing what replaces it.
  std::map<const arg::Buffer*, std::shared_ptr<const arg::Buffer>> replacements;
  for (const arg::Value& value : values) {
    if (const arg::Buffer* array = large_array_in(value))
      replacements[array] = arg::pointer(array->memory->size()).buffer;
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto is_behind = [&](device::Origin origin) {
      return index >= program.parameters.size() || may_lead_to(reach.roots[origin.root], program.parameters[index]);
    };
    if (std::ranges::any_of(reach.deciding, is_behind) || std::ranges::any_of(reach.minor, is_behind))
      replacements.erase(large_array_in(values[index]));
  }
  for (arg::Value& value : values) {
    const auto replacement = replacements.find(large_array_in(value));
    if (replacement == replacements.end()) continue;
    auto* const map = std::get_if<arg::TensorMap>(&value);
    (map != nullptr ? map->base : std::get<arg::Pointer>(value)).buffer = replacement->second;
  }
  return values;
}

}  // namespace smsp
