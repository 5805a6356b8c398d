#include "stand_in/launches.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstring>

#include "stand_in/host.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {
namespace {

constexpr Sizes kLargestGrid = {0x7fffffff, 0xffff, 0xffff};
constexpr Sizes kLargestBlock = {1024, 1024, 64};

std::uint64_t product_of(const Sizes& sizes) { return std::uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

bool is_within(const Sizes& sizes, const Sizes& largest) {
  return std::ranges::equal(sizes, largest, [](auto size, auto most) { return size >= 1 && size <= most; });
}

/// A benchmark that checks no errors would print the time of nothing, so the reason is told as well.
void check_launch(Kernel& kernel, const LaunchRecord& launch) {
  const auto check = [&](bool condition, cudaError_t error, const char* reason) {
    if (condition) return;
    tell_once("A GPU would refuse this launch of " + boost::core::demangle(kernel.name.c_str()) + ": " + reason + '.');
    throw Refusal{error};
  };
  check(is_within(launch.grid, kLargestGrid), cudaErrorInvalidValue, "its grid is empty or too large");
  const int most_threads = kernel.code->most_threads.value_or(device().threads_per_block);
  check(is_within(launch.block, kLargestBlock) && std::cmp_less_equal(product_of(launch.block), most_threads),
        cudaErrorInvalidValue, "its block is empty or has too many threads");
  check(std::cmp_less_equal(launch.dynamic_shared_bytes, kernel.dynamic_shared_limit()), cudaErrorInvalidValue,
        "it has more shared memory than cudaFuncSetAttribute has allowed");
  const int blocks = kernel.occupancy(static_cast<int>(product_of(launch.block)), launch.dynamic_shared_bytes).blocks;
  check(blocks > 0, cudaErrorLaunchOutOfResources, "its block needs too many registers");
  check(!launch.cooperative || std::cmp_less_equal(product_of(launch.grid), blocks * device().sms),
        cudaErrorCooperativeLaunchTooLarge, "its blocks do not all fit at once");
  if (!launch.cluster) return;
  check(is_within(*launch.cluster, kLargestGrid) &&
            std::cmp_less_equal(product_of(*launch.cluster), kernel.largest_cluster()),
        cudaErrorInvalidClusterSize, "its cluster is empty or too large");
  check(std::ranges::equal(launch.grid, *launch.cluster, [](auto grid, auto cluster) { return grid % cluster == 0; }),
        cudaErrorInvalidClusterSize, "its grid is not a whole number of clusters");
}

/// What a launch finds in memory and in its constant banks.
class Inputs {
 public:
  Inputs(Kernel& kernel, const std::string& parameters, Memory& memory) : memory_(memory) {
    add_slots(0, 0, parameters);
    const Module& module = *kernel.module;
    for (const auto& [name, variable] : module.cubin->variables) {
      if (!variable.constant || variable.extent.bytes == 0) continue;
      const Piece piece = memory.pieces_of(*memory.find(module.addresses.at(name)), most_bytes_).front();
      if (piece.content == nullptr || !piece.content->blob) continue;
      constants.push_back({{"bank", kUserBank}, {"offset", variable.extent.offset}, {"content", *piece.content->blob}});
      if (!piece.content->pointers.empty()) add_slots(kUserBank, variable.extent.offset, memory.read(piece.buffer));
    }
    for (const auto& [slot, name] : kernel.stores().variables) {
      if (!module.addresses.contains(name)) continue;
      const std::uint64_t address = module.addresses.at(name);
      const std::string bytes(reinterpret_cast<const char*>(&address), sizeof address);
      constants.push_back({{"bank", slot.first}, {"offset", slot.second}, {"content", journal().store(bytes)}});
      add_slots(slot.first, slot.second, bytes);
    }
  }

  std::map<Slot, std::uint64_t> direct;  ///< the pointers in constant banks
  std::set<std::uint64_t> indirect;      ///< those in the buffers that they lead to
  std::map<std::uint64_t, Piece> pieces;
  nlohmann::json constants;

 private:
  void add_slots(int bank, std::uint64_t offset, std::string_view bytes) {
    std::uint64_t value = 0;
    for (std::size_t at = 0; at + sizeof value <= bytes.size(); at += sizeof value) {
      std::memcpy(&value, bytes.data() + at, sizeof value);
      if (add_allocation(value)) direct[{bank, static_cast<int>(offset + at)}] = value;
    }
  }

  bool add_allocation(std::uint64_t pointer) {
    const Allocation* allocation = memory_.find(pointer);
    if (allocation == nullptr || pieces.contains(allocation->address)) return allocation != nullptr;
    const std::vector<Piece> found = memory_.pieces_of(*allocation, most_bytes_);
    for (const Piece& piece : found) pieces[piece.buffer.address] = piece;
    for (const Piece& piece : found) {
      if (piece.content == nullptr) continue;
      for (const std::uint64_t inner : piece.content->pointers) {
        if (add_allocation(inner)) indirect.insert(inner);
      }
    }
    return true;
  }

  Memory& memory_;
  /// The events' times rest on these contents, even where the capture is to keep less.
  std::uint64_t most_bytes_ = std::max(journal().settings().content_bytes, kDefaultContentBytes);
};

std::set<std::uint64_t> written_pointers(const Stores& stores, const Inputs& inputs) {
  std::set<std::uint64_t> written;
  bool elsewhere = !stores.traced;
  for (const std::set<Slot>& origins : stores.addresses) {
    bool found = false;
    for (const auto& [slot, pointer] : inputs.direct) {
      if (origins.contains(slot) || origins.contains({slot.first, kAnyOffset})) written.insert(pointer);
      found |= origins.contains(slot);
    }
    elsewhere |= !found;
  }
  if (!elsewhere) return written;
  // A store that leads back to none of the pointers takes its address from memory, or from a tensor map.
  written.insert(inputs.indirect.begin(), inputs.indirect.end());
  for (const auto& [slot, pointer] : inputs.direct) {
    if (!stores.named.contains(slot)) written.insert(pointer);
  }
  return written;
}

nlohmann::json with_contents(const LaunchRecord& launch, const Inputs& inputs, std::uint64_t most_bytes) {
  nlohmann::json json = to_json(launch);
  std::size_t index = 0;
  for (const auto& [address, piece] : inputs.pieces) {
    if (piece.content != nullptr && piece.content->blob && piece.buffer.bytes <= most_bytes) {
      json["contents"].push_back({index, *piece.content->blob});
    }
    ++index;
  }
  if (most_bytes > 0 && !inputs.constants.empty()) json["constants"] = inputs.constants;
  return json;
}

}  // namespace

LaunchRecord prepare_launch(Kernel& kernel, LaunchRecord shape, void** arguments) {
  LaunchRecord launch = std::move(shape);
  launch.kernel = kernel.name;
  launch.cubin = kernel.module->blob;
  launch.registers = kernel.code->registers;
  launch.static_shared_bytes = kernel.static_shared_bytes();
  if (launch.shared_carveout_percent < 0) launch.shared_carveout_percent = kernel.shared_carveout_percent;
  if (!launch.cluster && product_of(kernel.required_cluster) > 0) launch.cluster = kernel.required_cluster;
  check_launch(kernel, launch);
  require(arguments != nullptr || kernel.code->parameters.empty());
  for (const Extent& parameter : kernel.code->parameters) {
    launch.parameters.resize(std::max(launch.parameters.size(), parameter.offset + parameter.bytes));
    std::memcpy(launch.parameters.data() + parameter.offset, *arguments++, parameter.bytes);
  }
  return launch;
}

nlohmann::json execute_launch(Kernel& kernel, LaunchRecord launch, Memory& memory) {
  const Inputs inputs(kernel, launch.parameters, memory);
  for (const auto& [address, piece] : inputs.pieces) launch.buffers.push_back(piece.buffer);
  if (const auto place = journal().admit(launch.kernel)) {
    journal().add(*place, with_contents(launch, inputs, journal().settings().content_bytes));
  }
  nlohmann::json whole = with_contents(launch, inputs, UINT64_MAX);

  std::set<std::uint64_t> read;
  for (const auto& [slot, pointer] : inputs.direct) read.insert(pointer);
  memory.forget(written_pointers(kernel.stores(), inputs), read);
  return whole;
}

}  // namespace smsp::record
