// The values that a launch passes to a kernel's parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace smsp::arg {

/// An allocation in device memory. Arguments that point into the same one share its lines in the caches.
struct Buffer {
  std::optional<std::uint64_t> bytes;  ///< default: as many as the content has, or else unknown
  std::optional<std::string> content;  ///< before the launch
  /// The caller's own, in place of those two. smsp::compute leaves its results there.
  std::optional<std::span<std::byte>> memory = std::nullopt;
  bool read_only = false;
};

struct Pointer {
  std::shared_ptr<const Buffer> buffer;  ///< default: one of its own, of which nothing is known
  std::uint64_t offset = 0;              ///< in bytes
};

/// A struct, or a number of a stated size.
struct ByValue {
  int bytes = 0;
  std::optional<std::string> content;
  std::optional<int> alignment;  ///< default: the largest power of two that divides the size, up to 8
};

/// A CUtensorMap. As in cuTensorMapEncodeTiled, the innermost dimension comes first.
struct TensorMap {
  std::string type;  ///< "bf16", as --arg tensormap names it
  std::vector<std::uint64_t> dimensions;
  std::vector<std::uint64_t> box;
  std::vector<std::uint64_t> strides;  ///< in bytes, of all dimensions but the first; default: dense
  int swizzle_bytes = 0;
  int l2_promotion_bytes = 0;
  Pointer base;
  bool fills_with_nan = false;  ///< what a load finds outside the tensor; default: zeros
};

/// A plain number takes the size of its parameter. Where the input does not state that, it has 4 bytes, or 8 for a
/// whole number that needs them.
using Value = std::variant<std::int64_t, std::uint64_t, std::uint32_t, double, Pointer, ByValue, TensorMap>;

inline Pointer pointer(std::uint64_t bytes) { return {std::make_shared<const Buffer>(Buffer{bytes, std::nullopt})}; }

/// Points to an array of the caller's, which must outlive the call. A kernel may not write one whose elements are
/// const.
template <std::ranges::contiguous_range Array>
Pointer in_place(Array& array) {
  using Element = std::remove_reference_t<std::ranges::range_reference_t<Array>>;
  static_assert(std::is_trivially_copyable_v<Element>);
  const std::span bytes = std::as_bytes(std::span<Element>(std::ranges::data(array), std::ranges::size(array)));
  const std::span memory(const_cast<std::byte*>(bytes.data()), bytes.size());
  return {std::make_shared<const Buffer>(Buffer{std::nullopt, std::nullopt, memory, std::is_const_v<Element>})};
}

/// Passes an object with the size and the bytes that it has on the host.
template <class Object>
ByValue by_value(const Object& object) {
  static_assert(std::is_trivially_copyable_v<Object>);
  return {sizeof object, std::string(reinterpret_cast<const char*>(&object), sizeof object), alignof(Object)};
}

}  // namespace smsp::arg
