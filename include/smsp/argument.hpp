// The values that a launch passes to a kernel's parameters.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

namespace smsp::arg {

/// An allocation in device memory. Arguments that point into the same one share its lines in the caches.
struct Buffer {
  std::optional<std::uint64_t> bytes;  ///< default: as many as the content has, or else unknown
  std::optional<std::string> content;  ///< before the launch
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
};

/// A plain number takes the size of its parameter. Where the input does not state that, it has 4 bytes, or 8 for a
/// whole number that needs them.
using Value = std::variant<std::int64_t, std::uint64_t, std::uint32_t, double, Pointer, ByValue, TensorMap>;

inline Pointer pointer(std::uint64_t bytes) { return {std::make_shared<const Buffer>(Buffer{bytes, std::nullopt})}; }

/// Passes an object with the size and the bytes that it has on the host.
template <class Object>
ByValue by_value(const Object& object) {
  static_assert(std::is_trivially_copyable_v<Object>);
  return {sizeof object, std::string(reinterpret_cast<const char*>(&object), sizeof object), alignof(Object)};
}

}  // namespace smsp::arg
