#include "exec/values/constant_bank.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace smsp::exec {
namespace {

constexpr int kCompilerBank = 2;
constexpr std::int64_t kMostParameterBytes = 32764;
constexpr Word kPointerAlignment = 256;

void check_arguments(const Program& program, const Launch& launch) {
  const std::vector<Parameter>& parameters = program.parameters;
  if (parameters.empty()) return;
  if (!launch.arguments.empty() && launch.arguments.front().kind == Argument::Kind::parameter_area) {
    const int needed = parameters.back().offset + parameters.back().bytes;
    if (launch.arguments.front().bytes >= needed) return;
    throw InputError(fmt::format("the kernel's parameters take {} bytes, but the launch has only {}", needed,
                                 launch.arguments.front().bytes));
  }
  if (launch.arguments.size() > parameters.size()) {
    throw InputError(fmt::format("{} takes {} parameters, but {} --arg were given", program.name, parameters.size(),
                                 launch.arguments.size()));
  }
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    if (launch.arguments[index].bytes == parameters[index].bytes) continue;
    throw InputError(fmt::format("parameter {} of {} has {} bytes, but its --arg has {}", index + 1, program.name,
                                 parameters[index].bytes, launch.arguments[index].bytes));
  }
}

}  // namespace

ConstantBank::ConstantBank(const Program& program, const Launch& launch, const LaunchShape& shape,
                           const DriverConstants& layout, Buffers& buffers)
    : shape_(shape),
      parameters_(program.parameters),
      arguments_(launch.arguments.size()),
      first_parameter_(layout.parameters),
      arguments_end_(first_parameter_),
      jumps_by_table_(std::any_of(program.instructions.begin(), program.instructions.end(),
                                  [](const Instruction& at) { return at.opcode.starts_with("BRX"); })) {
  check_arguments(program, launch);
  put_shape(layout);
  put_binary_data(program);
  for (const ConstantWrite& write : launch.constants) put(write.bank, write.offset, *write.content);
  for (std::size_t index = 0; index < arguments_; ++index) {
    const Argument& argument = launch.arguments[index];
    // Alignment counts from the start of the bank: a tensor map that comes first does not lie at the first offset.
    const std::int64_t alignment = std::max(argument.alignment, 1);
    std::int64_t offset = parameters_.empty() ? (arguments_end_ + alignment - 1) / alignment * alignment
                                              : first_parameter_ + parameters_[index].offset;
    if (argument.kind == Argument::Kind::parameter_area) offset = first_parameter_;
    arguments_end_ = offset + argument.bytes;
    if (arguments_end_ - first_parameter_ > kMostParameterBytes) {
      throw InputError(fmt::format("the arguments take more than CUDA's limit of {} bytes", kMostParameterBytes));
    }
    put_argument(argument, offset, buffers);
    if (argument.kind == Argument::Kind::parameter_area) continue;
    places_of_arguments_.push_back({static_cast<int>(offset - first_parameter_), argument.bytes});
  }
}

void ConstantBank::put(int bank, std::int64_t offset, std::string_view bytes) {
  if (offset >= kConstantBankBytes) return;
  bytes = bytes.substr(0, kConstantBankBytes - offset);
  auto& known = banks_[bank];
  known.resize(std::max<std::size_t>(known.size(), offset + bytes.size()));
  std::copy(bytes.begin(), bytes.end(), known.begin() + offset);
}

void ConstantBank::put_number(std::int64_t offset, std::uint64_t value, int bytes, int bank) {
  const auto image = std::bit_cast<std::array<char, sizeof value>>(value);
  put(bank, offset, std::string_view(image.data(), image.size()).substr(0, bytes));
}

void ConstantBank::put_shape(const DriverConstants& layout) {
  const auto put_at = [&](DriverConstants::Offset offset, std::uint64_t value, int bytes = 4) {
    if (offset) put_number(*offset, value, bytes);
  };
  const auto put_dimensions = [&](DriverConstants::Offset offset, const Dim3& dimensions) {
    if (!offset) return;
    put_at(*offset, dimensions.x);
    put_at(*offset + 4, dimensions.y);
    put_at(*offset + 8, dimensions.z);
  };
  // The code divides by multiplying and truncating, so each reciprocal is rounded up.
  const auto reciprocal = [](std::uint32_t size) {
    const float nearest = 1.0F / static_cast<float>(size);
    return std::bit_cast<Word>(nearest) + (static_cast<double>(nearest) * size < 1 ? 1 : 0);
  };
  const Dim3& cluster = shape_.cluster;
  put_at(layout.shared_window, start_of(kSharedRegion), 8);
  put_at(layout.local_window, start_of(kLocalRegion), 8);
  put_at(layout.stack_pointer, kStackTop);
  put_at(layout.dynamic_shared_bytes, shape_.dynamic_shared_bytes);
  put_at(layout.reserved_shared_bytes, shape_.reserved_shared_bytes);
  put_at(layout.sm_count, shape_.sms);
  put_at(layout.grid_workspace, std::rotl(kGridWorkspace, 32), 8);
  put_at(layout.bank_address, start_of(kConstantRegion), 8);
  put_at(layout.parameters_address, start_of(kConstantRegion) + layout.parameters, 8);
  put_at(layout.is_cluster_launch, cluster.size() > 1 ? 1 : 0);
  put_at(layout.cluster_size, cluster.size());
  put_dimensions(layout.cluster_dim, cluster);
  put_dimensions(layout.cluster_reciprocals, {reciprocal(cluster.x), reciprocal(cluster.y), reciprocal(cluster.z)});
  put_dimensions(layout.grid_in_clusters, shape_.grid_in_clusters());
  put_dimensions(layout.block_dim, shape_.block);
  put_dimensions(layout.grid_dim, shape_.grid);
}

void ConstantBank::put_binary_data(const Program& program) {
  for (const auto& [bank, data] : program.constants) {
    for (const auto& [offset, bytes] : data.runs) put(bank, offset, bytes);
    for (const auto& [offset, name] : data.symbols) {
      put_number(offset, start_of(kOtherRegion) + offset / 8 * kRoomForSymbol, 8, bank);
    }
  }
}

void ConstantBank::put_argument(const Argument& argument, std::int64_t offset, Buffers& buffers) {
  switch (argument.kind) {
    case Argument::Kind::scalar: return put_number(offset, argument.bits, argument.bytes);
    case Argument::Kind::pointer:
      return put_number(offset, buffers.place(argument.buffer_bytes, argument.content), argument.bytes);
    case Argument::Kind::tensor_map: {
      TensorMap map = *argument.map;
      map.address = buffers.place(argument.buffer_bytes, argument.content);
      const auto image = std::bit_cast<std::array<char, TensorMap::kBytes>>(map.encode());
      return put(0, offset, {image.data(), image.size()});
    }
    case Argument::Kind::opaque:
    case Argument::Kind::parameter_area:
      if (argument.content) put(0, offset, *argument.content);
  }
}

void ConstantBank::load(const Program& program, const Launch& launch, const DriverConstants& layout,
                        const std::function<std::uint64_t(const std::string& symbol)>& address_of) {
  for (const auto& [bank, data] : program.constants) {
    for (const auto& [offset, name] : data.symbols) {
      put_number(offset, address_of(name), 8, bank);
    }
  }
  // The host may have given a __constant__ pointer another value since it was loaded.
  for (const ConstantWrite& write : launch.constants) put(write.bank, write.offset, *write.content);
  if (layout.user_bank_address) put_number(*layout.user_bank_address, address_of_bank(kUserBank), 8);
  if (layout.memory_descriptor) put_number(*layout.memory_descriptor, 0, 8);
  if (layout.reserved_shared_parts) {
    // The driver may lay the parts out as it likes, so each gets a half.
    const int first =
        layout.first_shared_address > 0 ? 0 : shape_.allocated_shared_bytes - shape_.reserved_shared_bytes;
    put_number(*layout.reserved_shared_parts, first, 4);
    put_number(*layout.reserved_shared_parts + 4, first + shape_.reserved_shared_bytes / 2, 4);
  }
  // A listing that has the kernel's attributes has its banks too, but for what has no initialiser.
  rest_is_zero_ = program.parameter_base.has_value();
}

std::vector<std::byte> ConstantBank::image(int bank) const {
  std::vector<std::byte> bytes(kConstantBankBytes);
  if (const auto found = banks_.find(bank); found != banks_.end()) {
    std::ranges::transform(found->second, bytes.begin(), [](auto byte) { return std::byte{byte.value_or(0)}; });
  }
  return bytes;
}

Source ConstantBank::word(int bank, std::int64_t offset) const {
  offset &= ~std::int64_t{3};
  const auto found = banks_.find(bank);
  if (found != banks_.end() && offset >= 0 && offset < std::ssize(found->second) && found->second[offset]) {
    Word value = 0;
    for (std::int64_t at = std::min(offset + 4, std::ssize(found->second)) - 1; at >= offset; --at) {
      value = value << 8 | found->second[at].value_or(0);
    }
    return Source::immediate(value);
  }
  if (rest_is_zero_ && bank != 0) return {};
  // It may well be a pointer, so its stand-in is aligned as one.
  const Word stand_in = scramble(static_cast<Word>(offset) + (static_cast<Word>(bank) << 16)) & -kPointerAlignment;
  return {.slot = bank == 0 && offset >= arguments_end_ ? kMissing : kUnknown, .flip = stand_in};
}

bool ConstantBank::holds_jump_tables(int bank) const { return jumps_by_table_ && bank == kCompilerBank; }

std::optional<std::size_t> ConstantBank::parameter_at(std::int64_t offset) const {
  const std::vector<Parameter>& places = parameters_.empty() ? places_of_arguments_ : parameters_;
  const auto found = std::ranges::find_if(
      places, [&](const Parameter& place) { return offset < first_parameter_ + place.offset + place.bytes; });
  return found == places.end() ? std::nullopt : std::optional<std::size_t>(found - places.begin());
}

std::string ConstantBank::describe_missing(std::int64_t offset) const {
  const std::int64_t within = offset - first_parameter_;
  if (const std::optional<std::size_t> index = parameter_at(offset); index && !parameters_.empty()) {
    return fmt::format("parameter {} of {} ({} bytes, c[0x0][{:#x}])", *index + 1, parameters_.size(),
                       parameters_[*index].bytes, offset);
  }
  if (offset == arguments_end_) return fmt::format("parameter {} (c[0x0][{:#x}])", arguments_ + 1, offset);
  if (arguments_ == 0) return fmt::format("the parameter at byte {} (c[0x0][{:#x}])", within, offset);
  return fmt::format("the parameter at byte {} (c[0x0][{:#x}]; the {} given end at byte {})", within, offset,
                     arguments_, arguments_end_ - first_parameter_);
}

}  // namespace smsp::exec
