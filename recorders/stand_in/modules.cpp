#include "stand_in/modules.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <list>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/time/clock.hpp"

namespace smsp::record {
namespace {

constexpr int kWarpThreads = 32;

struct Modules {
  std::list<std::shared_ptr<Module>> all;
  std::unordered_map<const void*, Kernel*> kernels;  ///< by their handles and by their stubs
  std::unordered_map<const void*, std::pair<Module*, std::string>> variables;
};

template <class Value>
Value read_at(const void* start) {
  Value value;
  std::memcpy(&value, start, sizeof value);
  return value;
}

void load_image(Module& module, std::string_view image) {
  program_clock::advance(device().host.module_load);
  const nlohmann::json loaded = ask("module", journal().store(image));
  if (loaded.contains("failure")) {
    // The runtime's programs seldom check a launch, and would print the times of nothing.
    if (module.registered != nullptr) stop(loaded["cause"]);
    tell_once(loaded["cause"]);
    throw Refusal{loaded["failure"]};
  }
  module.blob = loaded.at("cubin");
  module.number = loaded.at("number");
  loaded.at("addresses").get_to(module.addresses);
  std::ostringstream bytes;
  bytes << std::ifstream(journal().folder() / kBlobFolder / module.blob, std::ios::binary).rdbuf();
  module.cubin = read_cubin(bytes.view());
  for (const auto& [name, address] : module.addresses) {
    const CubinVariable& variable = module.cubin->variables[name];
    if (variable.managed) map_shared_memory();
    note_allocation({address, variable.extent.bytes, variable.managed ? MemoryKind::managed : MemoryKind::device,
                     Allocation::Owner::module});
  }
  for (const auto& [name, pointer] : module.managed) *pointer = pointer_to(module.addresses[name]);
}

Kernel& add_kernel(Module& module, const std::string& name) {
  Kernel& kernel = module.kernels.try_emplace(name, Kernel{&module, name}).first->second;
  lasting<Modules>().kernels[&kernel] = &kernel;
  return kernel;
}

void find_code(Kernel& kernel, cudaError_t otherwise) {
  if (kernel.code != nullptr) return;
  kernel.module->load_registered();
  const auto code = kernel.module->cubin->kernels.find(kernel.name);
  require(code != kernel.module->cubin->kernels.end(), otherwise);
  kernel.code = &code->second;
  kernel.required_cluster = kernel.code->cluster.value_or(Sizes{});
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

int Kernel::carveout_percent() const {
  constexpr std::array kByCachePreference = {-1, 100, 0, 50};
  return shared_carveout_percent >= 0 ? shared_carveout_percent : kByCachePreference.at(cache);
}

int Kernel::most_threads() const {
  int threads = code->most_threads.value_or(device().threads_per_block);
  while (threads > kWarpThreads && occupancy(threads, 0).blocks == 0) threads -= kWarpThreads;
  return threads;
}

int Kernel::largest_cluster() const {
  constexpr int kPortableSize = 8;
  return large_clusters ? device().cluster_size : std::min(device().cluster_size, kPortableSize);
}

OccupancyAnswer Kernel::occupancy(int threads, std::uint64_t dynamic_shared_bytes, int cluster_blocks) const {
  require(threads > 0);
  if (threads > device().threads_per_block || std::cmp_greater(dynamic_shared_bytes, dynamic_shared_limit())) return {};
  const OccupancyQuestion question{
      threads,        code->registers,    static_shared_bytes() + static_cast<int>(dynamic_shared_bytes),
      code->barriers, carveout_percent(), cluster_blocks};
  auto& answers = lasting<std::map<OccupancyQuestion, OccupancyAnswer>>();
  if (!answers.contains(question)) answers.emplace(question, ask("occupancy", question));
  return answers[question];
}

void Module::load_registered() {
  if (!cubin) load_image(*this, image_at(registered));
}

Kernel& Module::kernel(const std::string& name) {
  load_registered();
  require(cubin->kernels.contains(name), cudaErrorSymbolNotFound);
  Kernel& found = add_kernel(*this, name);
  find_code(found, cudaErrorSymbolNotFound);
  return found;
}

Buffer Module::variable(const std::string& name) {
  load_registered();
  require(addresses.contains(name), cudaErrorSymbolNotFound);
  return {addresses[name], cubin->variables[name].extent.bytes};
}

std::string_view image_at(const void* start) {
  constexpr std::uint32_t kWrapperMagic = 0x466243b1;
  struct Wrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const void* fat_binary;
  };
  struct Header {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t bytes;
  };
  const char* const bytes = &result(static_cast<const char*>(start));
  if (strnlen(bytes, SELFMAG) < SELFMAG) return bytes;
  if (std::string_view(bytes, SELFMAG) == ELFMAG) {
    const auto elf = read_at<Elf64_Ehdr>(start);
    return {bytes, std::max(elf.e_shoff + elf.e_shnum * elf.e_shentsize, elf.e_phoff + elf.e_phnum * elf.e_phentsize)};
  }
  const auto magic = read_at<std::uint32_t>(start);
  if (magic == kWrapperMagic) return image_at(read_at<Wrapper>(start).fat_binary);
  if (magic != kFatBinaryMagic) return bytes;
  const auto header = read_at<Header>(start);
  return {bytes, header.header_bytes + header.bytes};
}

Module& add_module(Module module) {
  const auto& added = lasting<Modules>().all.emplace_back(std::make_shared<Module>(std::move(module)));
  keep(added);
  return *added;
}

Module& load_module(std::string_view image) {
  Module module;
  load_image(module, image);
  return add_module(std::move(module));
}

void register_kernel(Module& module, const void* stub, const char* name) {
  Kernel& kernel = add_kernel(module, name);
  kernel.stub = stub;
  lasting<Modules>().kernels[stub] = &kernel;
}

void register_variable(Module& module, const void* shadow, const char* name) {
  lasting<Modules>().variables[shadow] = {&module, name};
}

Kernel& registered_kernel(const void* handle) {
  const auto found = lasting<Modules>().kernels.find(handle);
  require(found != lasting<Modules>().kernels.end(),
          handle == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle);
  shared_at<Module>(found->second->module);
  return *found->second;
}

Kernel& kernel_at(const void* handle) {
  Kernel& kernel = registered_kernel(handle);
  find_code(kernel, cudaErrorInvalidDeviceFunction);
  return kernel;
}

std::uint64_t reveal(const Buffer& variable) {
  ask("reveal", variable.address);
  return variable.address;
}

Buffer variable_at(const void* shadow) {
  // The host reaches a __managed__ variable at its true address.
  const Allocation* managed = allocation_at(address_of(shadow));
  if (managed != nullptr && managed->owner == Allocation::Owner::module && managed->kind == MemoryKind::managed)
    return {managed->address, managed->bytes};
  const auto found = lasting<Modules>().variables.find(shadow);
  require(found != lasting<Modules>().variables.end(), cudaErrorInvalidSymbol);
  const auto& [module, name] = found->second;
  module->load_registered();
  require(module->addresses.contains(name), cudaErrorInvalidSymbol);
  return module->variable(name);
}

void reset_modules() {
  for (const std::shared_ptr<Module>& module : lasting<Modules>().all) {
    if (module->registered == nullptr) forget<Module>(module.get());
    if (module->registered == nullptr || !module->cubin) continue;
    for (auto& [name, kernel] : module->kernels) kernel = {module.get(), name, kernel.stub};
    module->cubin.reset();
    // The host has its pointers to these already, and nothing else would load the module again.
    if (!module->managed.empty()) module->load_registered();
  }
}

}  // namespace smsp::record
