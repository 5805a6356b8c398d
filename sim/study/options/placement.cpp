#include "study/options/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "study/options/arguments.hpp"
#include "study/options/typed_arguments.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kFirstPlacedAddress = 0x2000'0000'0000;
/// No index of 32 bits leads from one allocation into another.
constexpr std::uint64_t kPlacedApart = std::uint64_t{1} << 36;
constexpr std::uint64_t kMostScratchBytes = std::uint64_t{16} << 30;
constexpr std::uint64_t kCudaAlignment = 256;

std::uintptr_t start_of(std::span<const std::byte> memory) { return std::bit_cast<std::uintptr_t>(memory.data()); }

template <class Work>
void for_argument(std::size_t number, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("argument {}: {}", number, error.message()));
  }
}

}  // namespace

Placement::Placement(std::span<const arg::Value> values) {
  std::vector<Use> in_place;
  std::set<const arg::Buffer*> seen;
  for (std::size_t index = 0; index < values.size(); ++index) {
    for_argument(index + 1, [&] {
      const auto* by_value = std::get_if<arg::ByValue>(&values[index]);
      if (by_value != nullptr && !by_value->content) throw InputError("a struct needs its content to be computed with");
      const arg::Pointer* pointer = pointer_in(values[index]);
      if (pointer == nullptr) return;
      if (!pointer->buffer) throw InputError("a buffer needs a size to be computed with");
      if (!seen.insert(pointer->buffer.get()).second) return;
      const Use use{pointer->buffer.get(), index + 1};
      use.buffer->memory ? in_place.push_back(use) : place_own(use);
    });
  }

  std::ranges::stable_sort(in_place, {}, [](const Use& use) { return start_of(*use.buffer->memory); });
  for (auto first = in_place.begin(); first != in_place.end();) {
    std::span<std::byte> all = *first->buffer->memory;
    auto end = first + 1;
    for (; end != in_place.end() && start_of(*end->buffer->memory) < start_of(all) + all.size(); ++end) {
      const std::span<std::byte> next = *end->buffer->memory;
      all = {all.data(), std::max(all.size(), start_of(next) - start_of(all) + next.size())};
    }
    place_overlapping({first, end}, all);
    first = end;
  }

  for (const arg::Value& value : values) {
    for_argument(values_.size() + 1, [&] {
      if (const auto* description = std::get_if<arg::TensorMap>(&value)) {
        TensorMap map = *tensor_map_argument(*description).map;
        map.address = address_of(description->base);
        const TensorMap::Words words = map.encode();
        arg::ByValue encoded = arg::by_value(words);
        encoded.alignment = tensor_map_argument(*description).alignment;
        values_.emplace_back(std::move(encoded));
      } else if (const auto* pointer = std::get_if<arg::Pointer>(&value)) {
        values_.emplace_back(arg::by_value(address_of(*pointer)));
      } else {
        values_.push_back(value);
      }
    });
  }
}

std::uint64_t Placement::add_allocation(std::span<std::byte> memory, std::size_t argument, std::uint64_t misalignment) {
  const std::uint64_t end =
      allocations_.empty() ? kFirstPlacedAddress : allocations_.back().address + allocations_.back().bytes;
  const std::uint64_t address = (end / kPlacedApart + 2) * kPlacedApart + misalignment;
  // A null pointer would mark an empty array as freed.
  std::byte* data = memory.empty() ? own_memory_.emplace_back(1).data() : memory.data();
  allocations_.push_back({address, memory.size(), data, fmt::format("the buffer of argument {}", argument)});
  return address;
}

void Placement::place_own(const Use& use) {
  const std::optional<std::string>& content = use.buffer->content;
  if (!use.buffer->bytes && !content) throw InputError("a buffer needs a size to be computed with");
  const std::uint64_t bytes = use.buffer->bytes ? *use.buffer->bytes : content->size();
  if (content && bytes < content->size()) throw InputError("the buffer is smaller than its content");
  if (bytes > kMostScratchBytes) throw InputError("a buffer that is not the caller's own has at most 16 GiB");
  std::vector<std::byte>& memory = own_memory_.emplace_back(bytes);
  if (content) std::ranges::copy(std::as_bytes(std::span(*content)), memory.begin());
  addresses_[use.buffer] = add_allocation(memory, use.argument);
}

/// A buffer by itself is aligned as cudaMalloc would align it. Several keep the alignments that they have.
void Placement::place_overlapping(std::span<const Use> uses, std::span<std::byte> all) {
  const std::size_t argument = std::ranges::min(uses, {}, &Use::argument).argument;
  const bool is_read_only = std::ranges::all_of(uses, [](const Use& use) { return use.buffer->read_only; });
  const bool start_together = start_of(*uses.back().buffer->memory) == start_of(all);
  // A kernel that writes it after all writes a copy.
  const std::span<std::byte> memory = is_read_only ? own_memory_.emplace_back(all.begin(), all.end()) : all;
  const std::uint64_t address = add_allocation(memory, argument, start_together ? 0 : start_of(all) % kCudaAlignment);
  if (is_read_only) read_only_[address] = argument;
  for (const Use& use : uses) addresses_[use.buffer] = address + (start_of(*use.buffer->memory) - start_of(all));
}

std::uint64_t Placement::address_of(const arg::Pointer& pointer) const {
  return addresses_.at(pointer.buffer.get()) + pointer.offset;
}

void Placement::check_writes(std::span<const std::uint64_t> written) const {
  for (const std::uint64_t address : written) {
    if (const auto argument = read_only_.find(address); argument != read_only_.end())
      throw InputError(fmt::format("argument {}: the kernel writes to it, and it is read-only", argument->second));
  }
}

}  // namespace smsp
