#include "study/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string.hpp>

#include "input/data_file.hpp"
#include "isa/error.hpp"
#include "isa/words.hpp"
#include "study/values.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kLargestParameter = 32'764;
constexpr std::uint64_t kLargestBuffer = std::uint64_t{1} << 40;

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(separators));
  return parts;
}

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
  if (content && content->size() > kLargestParameter) {
    throw InputError(
        fmt::format("--arg bytes: the file has {} bytes, and CUDA allows {}", content->size(), kLargestParameter));
  }
  const std::uint64_t bytes =
      content ? content->size() : parse_count("--arg bytes", value.substr(0, colon), 1, kLargestParameter);
  // A struct's size is a multiple of its alignment, which is seldom more than a pointer's.
  std::uint64_t alignment = std::uint64_t{1} << std::min(std::countr_zero(bytes), 3);
  if (colon != std::string_view::npos) alignment = parse_count("--arg bytes", value.substr(colon + 1), 1, 4096);
  if (!std::has_single_bit(alignment)) {
    throw InputError(fmt::format("--arg bytes: an alignment is a power of two, which {} is not", alignment));
  }
  return {.kind = Argument::Kind::opaque,
          .bytes = static_cast<int>(bytes),
          .alignment = static_cast<int>(alignment),
          .content = content};
}

/// The CUtensorMapDataType that a name stands for. FP8 tensors are mapped as bytes.
int tensor_type_named(const std::string& name) {
  static const std::map<std::string, int> types = {{"u8", 0},  {"i8", 0},   {"f8", 0},   {"u16", 1}, {"u32", 2},
                                                   {"i32", 3}, {"u64", 4},  {"i64", 5},  {"f16", 6}, {"f32", 7},
                                                   {"f64", 8}, {"bf16", 9}, {"tf32", 11}};
  const auto found = types.find(name);
  if (found != types.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& type : types) names.push_back(type.first);
  throw InputError(fmt::format("--arg tensormap: unknown type '{}'; the types are {}", name, fmt::join(names, ", ")));
}

/// TYPE:DIMS:BOX, and then perhaps a swizzle. The tensor is dense, and its innermost dimension comes first.
Argument parse_tensor_map(std::string_view value) {
  constexpr std::uint64_t kLargestBox = 256;
  constexpr std::uint64_t kRowUnit = 16;
  constexpr auto kSwizzles = std::to_array<std::string_view>({"swizzle0", "swizzle32", "swizzle64", "swizzle128"});
  const std::vector<std::string> parts = split(value, ":");
  const auto* swizzle = parts.size() == 4 ? std::ranges::find(kSwizzles, parts[3]) : kSwizzles.begin();
  if (parts.size() < 3 || parts.size() > 4 || swizzle == kSwizzles.end()) {
    throw InputError(fmt::format(
        "--arg tensormap: expected TYPE:DIMS:BOX[:swizzle32|64|128], such as bf16:4096x8192:64x128, got '{}'", value));
  }
  const std::vector<std::string> dimensions = split(parts[1], "x,");
  const std::vector<std::string> box = split(parts[2], "x,");
  if (dimensions.size() != box.size() || box.size() > TensorMap::kMostDimensions) {
    throw InputError("--arg tensormap: the tensor and its box need the same number of dimensions, at most 5");
  }
  TensorMap map{.rank = static_cast<int>(box.size()),
                .type = tensor_type_named(parts[0]),
                .swizzle = static_cast<int>(swizzle - kSwizzles.begin())};
  std::uint64_t bytes = map.element_bytes();
  for (int axis = 0; axis < map.rank; ++axis) {
    map.strides[axis] = axis == 0 ? 0 : bytes;
    map.dimensions[axis] =
        parse_count("--arg tensormap", dimensions[axis], 1, std::min(kLargestBuffer / bytes, std::uint64_t{1} << 32));
    map.box[axis] = parse_count("--arg tensormap", box[axis], 1, kLargestBox);
    bytes *= map.dimensions[axis];
  }
  if (map.strides[1] % kRowUnit != 0 || std::uint64_t{map.box[0]} * map.element_bytes() % kRowUnit != 0) {
    throw InputError("--arg tensormap: CUDA needs the rows of the tensor and of its box to be multiples of 16 bytes");
  }
  return {.kind = Argument::Kind::tensor_map,
          .bytes = TensorMap::kBytes,
          .alignment = 64,
          .buffer_bytes = bytes,
          .map = map};
}

}  // namespace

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
