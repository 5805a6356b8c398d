#include "study/options/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <map>

#include "sass/input/data_file.hpp"
#include "study/options/values.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr std::int64_t kLargestParameter = 32'764;
constexpr int kLargestAlignment = 4096;
constexpr std::uint64_t kLargestDimension = std::uint64_t{1} << 32;
constexpr std::uint64_t kLargestBox = 256;
constexpr std::array kSwizzleBytes = {0, 32, 64, 128};
constexpr std::array kPromotionBytes = {0, 64, 128, 256};

Argument parse_pointer(std::string_view value) {
  Argument argument{.kind = Argument::Kind::pointer, .bytes = 8, .alignment = 8};
  if (value.starts_with('@')) argument.content = read_data_file(std::string(value.substr(1)));
  if (!value.empty())
    argument.buffer_bytes =
        argument.content ? argument.content->size() : parse_count("--arg ptr", value, 1, kLargestBuffer);
  return argument;
}

/// N or @FILE, and then perhaps :ALIGN.
Argument parse_struct(std::string_view value) {
  std::size_t colon = value.rfind(':');
  const bool from_file = value.starts_with('@');
  if (from_file && value.find_first_not_of("0123456789", colon + 1) != std::string_view::npos)
    colon = std::string_view::npos;
  const Content content = from_file ? read_data_file(std::string(value.substr(1, colon - 1))) : nullptr;
  const std::uint64_t bytes =
      content ? content->size() : parse_count("--arg bytes", value.substr(0, colon), 1, kLargestParameter);
  std::optional<int> alignment;
  if (colon != std::string_view::npos) {
    alignment = static_cast<int>(parse_count("--arg bytes", value.substr(colon + 1), 1, kLargestAlignment));
  }
  return struct_argument(static_cast<std::int64_t>(bytes), content, alignment);
}

/// The CUtensorMapDataType that a name stands for. FP8 tensors are mapped as bytes.
int tensor_type_named(const std::string& name) {
  static const std::map<std::string, int> types = {{"u8", 0},  {"i8", 0},   {"f8", 0},   {"u16", 1}, {"u32", 2},
                                                   {"i32", 3}, {"u64", 4},  {"i64", 5},  {"f16", 6}, {"f32", 7},
                                                   {"f64", 8}, {"bf16", 9}, {"tf32", 11}};
  const auto found = types.find(name);
  if (found != types.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto& type : types) names.push_back(type.first);
  throw InputError(fmt::format("--arg tensormap: unknown type '{}'; the types are {}", name, fmt::join(names, ", ")));
}

/// TYPE:DIMS:BOX, and then perhaps a swizzle and @FILE. The tensor is dense, and its innermost dimension comes first.
Argument parse_tensor_map(std::string_view value) {
  constexpr auto kSwizzles = std::to_array<std::string_view>({"swizzle0", "swizzle32", "swizzle64", "swizzle128"});
  const std::size_t file = value.find(":@");
  const std::vector<std::string> parts = split_at(value.substr(0, file), ":");
  const auto* swizzle = parts.size() == 4 ? std::ranges::find(kSwizzles, parts[3]) : kSwizzles.begin();
  if (parts.size() < 3 || parts.size() > 4 || swizzle == kSwizzles.end()) {
    throw InputError(fmt::format(
        "--arg tensormap: expected TYPE:DIMS:BOX[:swizzle32|64|128][:@FILE], such as bf16:4096x8192:64x128, got '{}'",
        value));
  }
  arg::TensorMap map{.type = parts[0], .swizzle_bytes = kSwizzleBytes.at(swizzle - kSwizzles.begin())};
  for (const std::string& size : split_at(parts[1], "x,")) {
    map.dimensions.push_back(parse_count("--arg tensormap", size, 1, kLargestDimension));
  }
  for (const std::string& size : split_at(parts[2], "x,")) {
    map.box.push_back(parse_count("--arg tensormap", size, 1, kLargestBox));
  }
  Argument argument = tensor_map_argument(map);
  if (file == std::string_view::npos) return argument;
  argument.content = read_data_file(std::string(value.substr(file + 2)));
  if (argument.content->size() == argument.buffer_bytes) return argument;
  throw InputError(fmt::format("--arg tensormap: the tensor has {} bytes, but its file {}", *argument.buffer_bytes,
                               argument.content->size()));
}

void require_of_map(bool holds, std::string_view cause) {
  if (!holds) throw InputError(fmt::format("--arg tensormap: {}", cause));
}

/// CUDA's enumerations of sizes count in the order of these lists.
int index_among(int bytes, std::span<const int> sizes, std::string_view what) {
  const auto found = std::ranges::find(sizes, bytes);
  require_of_map(found != sizes.end(), fmt::format("the {} is one of {} bytes", what, fmt::join(sizes, ", ")));
  return static_cast<int>(found - sizes.begin());
}

}  // namespace

Argument struct_argument(std::int64_t bytes, Content content, std::optional<int> alignment) {
  if (bytes < 1 || bytes > kLargestParameter) {
    throw InputError(
        fmt::format("--arg bytes: the struct has {} bytes, and CUDA allows 1 to {}", bytes, kLargestParameter));
  }
  if (content && std::ssize(*content) != bytes) {
    throw InputError(fmt::format("--arg bytes: the struct has {} bytes, but its content {}", bytes, content->size()));
  }
  if (alignment && (*alignment > kLargestAlignment || *alignment < 1 || !std::has_single_bit<unsigned>(*alignment))) {
    throw InputError(fmt::format("--arg bytes: an alignment is a power of two up to {}, which {} is not",
                                 kLargestAlignment, *alignment));
  }
  // A struct's size is a multiple of its alignment, which is seldom more than a pointer's.
  return {.kind = Argument::Kind::opaque,
          .bytes = static_cast<int>(bytes),
          .alignment = alignment.value_or(1 << std::min(std::countr_zero<std::uint64_t>(bytes), 3)),
          .content = std::move(content)};
}

Argument tensor_map_argument(const arg::TensorMap& description) {
  constexpr std::uint64_t kRowUnit = 16;
  const std::size_t rank = description.dimensions.size();
  require_of_map(rank > 0 && rank == description.box.size() && rank <= TensorMap::kMostDimensions,
                 "the tensor and its box need the same number of dimensions, at most 5");
  require_of_map(description.strides.empty() || description.strides.size() == rank - 1,
                 "each dimension but the first has a stride");
  TensorMap map{.rank = static_cast<int>(rank),
                .type = tensor_type_named(description.type),
                .swizzle = index_among(description.swizzle_bytes, kSwizzleBytes, "swizzle"),
                .l2_promotion = index_among(description.l2_promotion_bytes, kPromotionBytes, "L2 promotion")};
  map.fills_with_nan = description.fills_with_nan;
  std::uint64_t bytes = map.element_bytes();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::uint64_t size = description.dimensions[axis];
    const std::uint64_t stride = axis == 0 || description.strides.empty() ? bytes : description.strides[axis - 1];
    require_of_map(size >= 1 && size <= kLargestDimension && stride <= kLargestBuffer / size,
                   "a tensor has 1 to 2^32 elements in each dimension, and at most 2^40 bytes");
    require_of_map(description.box[axis] >= 1 && description.box[axis] <= kLargestBox,
                   "a box has 1 to 256 elements in each dimension");
    require_of_map((axis == 0 ? description.box[0] * stride : stride) % kRowUnit == 0,
                   "CUDA needs the rows of the tensor and of its box to be multiples of 16 bytes");
    map.strides[axis] = axis == 0 ? 0 : stride;
    map.dimensions[axis] = size;
    map.box[axis] = description.box[axis];
    bytes += (size - 1) * stride;
  }
  return {.kind = Argument::Kind::tensor_map,
          .bytes = TensorMap::kBytes,
          .alignment = 64,
          .buffer_bytes = bytes,
          .map = map};
}

Argument parse_argument(std::string_view text) {
  if (text == "ptr") return parse_pointer("");
  const auto [type, value] = split_assignment("--arg", text, "ptr or TYPE=VALUE, such as i32=4096");
  if (type == "ptr") return parse_pointer(value);
  if (type == "bytes") return parse_struct(value);
  if (type == "tensormap") return parse_tensor_map(value);
  if (!is_one_of(type, {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"})) {
    throw InputError(fmt::format(
        "--arg: unknown type '{}'; the types are i8 to i64, u8 to u64, f32, f64, ptr, bytes and tensormap", type));
  }
  const int bytes = std::stoi(type.substr(1)) / 8;
  return {.bytes = bytes,
          .alignment = bytes,
          .bits = type.front() == 'f' ? parse_real_bits(type, value) : parse_integer_bits(type, value, bytes)};
}

}  // namespace smsp
