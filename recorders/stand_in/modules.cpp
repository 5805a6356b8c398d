#include "stand_in/modules.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {
namespace {

constexpr int kWarpThreads = 32;

std::string_view fat_binary_in(const void* wrapped) {
  struct Header {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t bytes;
  };
  struct Wrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const Header* header;
  };
  const Header* header = static_cast<const Wrapper*>(wrapped)->header;
  return {reinterpret_cast<const char*>(header), header->header_bytes + header->bytes};
}

}  // namespace

/// From sm_90 on, a cubin's figure includes the part that CUDA reserves.
int Kernel::static_shared_bytes() const {
  return std::max(0, code->shared_bytes - (device().capability >= 90 ? device().shared_reserved : 0));
}

int Kernel::dynamic_shared_limit() const {
  constexpr int kWithoutAsking = 48 << 10;
  return most_dynamic_shared_bytes.value_or(kWithoutAsking - static_shared_bytes());
}

int Kernel::most_threads() const {
  int threads = code->most_threads.value_or(device().threads_per_block);
  while (threads > kWarpThreads && occupancy(threads, 0).blocks == 0) threads -= kWarpThreads;
  return threads;
}

int Kernel::largest_cluster() const {
  if (device().capability < 90) return 1;
  return large_clusters ? 16 : 8;
}

OccupancyAnswer Kernel::occupancy(int threads, std::uint64_t dynamic_shared_bytes, int cluster_blocks) const {
  require(threads > 0 && cluster_blocks > 0);
  if (threads > device().threads_per_block || std::cmp_greater(dynamic_shared_bytes, dynamic_shared_limit())) return {};
  const int shared_bytes = static_shared_bytes() + static_cast<int>(dynamic_shared_bytes);
  static auto* const answers = new std::map<std::array<int, 4>, OccupancyAnswer>;
  const auto [answer, is_new] = answers->try_emplace({threads, code->registers, shared_bytes, cluster_blocks});
  if (is_new)
    answer->second = ask("occupancy", OccupancyQuestion{threads, code->registers, shared_bytes, cluster_blocks});
  return answer->second;
}

void Modules::load(Module& module) {
  if (module.cubin) return;
  std::set<std::string> managed;
  for (const auto& [name, pointer] : module.managed) managed.insert(name);
  if (!managed.empty()) map_shared_memory();
  const nlohmann::json loaded =
      ask("module", {{"fat_binary", journal().store(fat_binary_in(module.fat_binary))}, {"managed", managed}});
  module.blob = loaded.at("cubin");
  module.number = loaded.at("number");
  loaded.at("addresses").get_to(module.addresses);
  std::ifstream file(journal().folder() / kBlobFolder / module.blob, std::ios::binary);
  module.cubin = read_cubin(std::string(std::istreambuf_iterator<char>(file), {}));
  for (const auto& [name, pointer] : module.managed) *pointer = pointer_to(module.addresses[name]);
}

Kernel& Modules::kernel(const void* stub) {
  const auto found = kernels_.find(stub);
  require(found != kernels_.end(), cudaErrorInvalidDeviceFunction);
  Kernel& kernel = found->second;
  if (kernel.code != nullptr) return kernel;
  load(*kernel.module);
  const auto code = kernel.module->cubin->kernels.find(kernel.name);
  require(code != kernel.module->cubin->kernels.end(), cudaErrorInvalidDeviceFunction);
  kernel.code = &code->second;
  kernel.required_cluster = kernel.code->cluster.value_or(Sizes{});
  return kernel;
}

Buffer Modules::variable(const void* shadow) {
  // The host reaches a __managed__ variable at its true address.
  for (Module& module : modules_) {
    for (const auto& [name, pointer] : module.managed) {
      if (module.cubin && *pointer == shadow) return {address_of(shadow), module.cubin->variables[name].extent.bytes};
    }
  }
  const auto found = variables_.find(shadow);
  require(found != variables_.end(), cudaErrorInvalidSymbol);
  const auto& [module, name] = found->second;
  load(*module);
  require(module->addresses.contains(name), cudaErrorInvalidSymbol);
  return {module->addresses[name], module->cubin->variables[name].extent.bytes};
}

}  // namespace smsp::record
