#include "study/options/typed_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "study/options/arguments.hpp"

namespace smsp {
namespace {

Buffer buffer_behind(const arg::Pointer& pointer) {
  if (!pointer.buffer) return {};
  const auto& [bytes, content, memory, read_only] = *pointer.buffer;
  if (memory) {
    return {
        .bytes = memory->size(),
        .content = std::make_shared<const std::string>(reinterpret_cast<const char*>(memory->data()), memory->size())};
  }
  if (bytes.value_or(0) > kLargestBuffer)
    throw InputError(fmt::format("a buffer has at most {} bytes", kLargestBuffer));
  if (!content) return {.bytes = bytes};
  if (bytes && *bytes < content->size()) throw InputError("the buffer is smaller than its content");
  return {.bytes = bytes.value_or(content->size()), .content = Content(pointer.buffer, &*content)};
}

class ArgumentFitter {
 public:
  ArgumentFitter(Launch& launch, std::span<const arg::Value> values, const Program& program)
      : launch_(launch), values_(values), parameters_(program.parameters) {}

  Argument operator()(std::integral auto number) const {
    const int bytes = parameter_bytes().value_or(fits(number, 4) ? 4 : 8);
    if (bytes > 8 || !std::has_single_bit(static_cast<unsigned>(bytes)) || !fits(number, bytes)) {
      throw InputError(fmt::format("{} does not suit a parameter of {} bytes", number, bytes));
    }
    return scalar(static_cast<std::uint64_t>(number) & ~std::uint64_t{0} >> (64 - 8 * bytes), bytes);
  }

  Argument operator()(double number) const {
    const int bytes = parameter_bytes().value_or(4);
    if (bytes == 4) return scalar(std::bit_cast<std::uint32_t>(static_cast<float>(number)), bytes);
    if (bytes == 8) return scalar(std::bit_cast<std::uint64_t>(number), bytes);
    throw InputError(
        fmt::format("a plain real number has 4 or 8 bytes, and the parameter has {}; give it a type", bytes));
  }

  Argument operator()(const arg::ByValue& value) const {
    return struct_argument(value.bytes, value.content ? std::make_shared<const std::string>(*value.content) : nullptr,
                           value.alignment);
  }

  Argument operator()(const arg::Pointer& pointer) {
    if (const auto address = address_if_shared(pointer)) return scalar(*address, 8);
    const Buffer buffer = buffer_behind(pointer);
    return {.kind = Argument::Kind::pointer,
            .bytes = 8,
            .alignment = 8,
            .buffer_bytes = buffer.bytes,
            .content = buffer.content};
  }

  Argument operator()(const arg::TensorMap& description) {
    Argument argument = tensor_map_argument(description);
    if (const auto address = address_if_shared(description.base)) {
      argument.map->address = *address;
      const auto image = std::bit_cast<std::array<char, TensorMap::kBytes>>(argument.map->encode());
      argument.kind = Argument::Kind::opaque;
      argument.content = std::make_shared<const std::string>(image.begin(), image.end());
    } else {
      argument.content = buffer_behind(description.base).content;
    }
    return argument;
  }

 private:
  /// Where CUDA's allocations lie on Linux, and how they are aligned.
  static constexpr std::uint64_t kFirstAddress = 0x7000'0000'0000;
  static constexpr std::uint64_t kPageBytes = 2 << 20;

  static Argument scalar(std::uint64_t bits, int bytes) { return {.bytes = bytes, .alignment = bytes, .bits = bits}; }

  /// The number may fit as signed or as unsigned, since a binary does not say which a parameter is.
  static bool fits(std::integral auto number, int bytes) {
    if (bytes >= 8) return true;
    const std::int64_t count = std::int64_t{1} << 8 * bytes;
    return std::cmp_greater_equal(number, -count / 2) && std::cmp_less(number, count);
  }

  [[nodiscard]] std::optional<int> parameter_bytes() const {
    const std::size_t index = launch_.arguments.size();
    return index < parameters_.size() ? std::optional(parameters_[index].bytes) : std::nullopt;
  }

  /// A buffer that several arguments share, or that one enters part-way, needs an address that they can all state.
  /// Any other is placed as that of an --arg is, and so gives the same result.
  std::optional<std::uint64_t> address_if_shared(const arg::Pointer& pointer) {
    const auto users = std::ranges::count_if(values_, [&](const arg::Value& value) {
      const arg::Pointer* other = pointer_in(value);
      return other != nullptr && other->buffer && other->buffer == pointer.buffer;
    });
    if (users <= 1 && pointer.offset == 0) return std::nullopt;
    Buffer buffer = buffer_behind(pointer);
    if (!buffer.bytes) throw InputError("a buffer needs a size to be shared, or to be entered at an offset");
    if (pointer.offset > *buffer.bytes) {
      throw InputError(fmt::format("offset {} is outside a buffer of {} bytes", pointer.offset, *buffer.bytes));
    }
    const auto [known, is_new] = addresses_.try_emplace(pointer.buffer.get(), next_address_);
    if (is_new) {
      buffer.address = next_address_;
      next_address_ += (*buffer.bytes / kPageBytes + 1) * kPageBytes;
      launch_.buffers.push_back(std::move(buffer));
    }
    return known->second + pointer.offset;
  }

  Launch& launch_;
  std::span<const arg::Value> values_;
  std::span<const Parameter> parameters_;
  std::map<const arg::Buffer*, std::uint64_t> addresses_;
  std::uint64_t next_address_ = kFirstAddress;
};

}  // namespace

const arg::Pointer* pointer_in(const arg::Value& value) {
  const auto* map = std::get_if<arg::TensorMap>(&value);
  return map != nullptr ? &map->base : std::get_if<arg::Pointer>(&value);
}

void append_arguments(Launch& launch, std::span<const arg::Value> values, const Program& program) {
  ArgumentFitter fitter(launch, values, program);
  for (const arg::Value& value : values) {
    try {
      launch.arguments.push_back(std::visit(fitter, value));
    } catch (const InputError& error) {
      throw InputError(fmt::format("argument {}: {}", launch.arguments.size() + 1, error.message()));
    }
  }
}

}  // namespace smsp
