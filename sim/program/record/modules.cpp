#include "program/record/modules.hpp"

#include <algorithm>
#include <cstring>

#include "exec/compute/device.hpp"
#include "program/record/code.hpp"
#include "program/record/cubin.hpp"
#include "program/record/device_facts.hpp"
#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "program/record/protocol.hpp"
#include "sass/input/read.hpp"
#include "support/text.hpp"

namespace smsp::record {

device::Module load_module(std::string_view cubin, device::Memory& memory) {
  const Cubin facts = read_cubin(cubin);
  device::Module module;
  for (const auto& [name, variable] : facts.variables) {
    const auto kind = variable.managed ? device::MemoryKind::managed : device::MemoryKind::device;
    const std::uint64_t address = memory.allocate(variable.extent.bytes, kind, "the variable " + demangled(name));
    module.addresses[name] = address;
    if (address != 0) memory.find(address)->is_hidden = !variable.managed;
    if (variable.constant && address != 0) module.constants[static_cast<int>(variable.extent.offset)] = address;
  }
  for (const auto& [name, variable] : facts.variables) {
    if (!variable.initializer) {
      memory.fill(module.addresses[name], {}, variable.extent.bytes);
      continue;
    }
    std::string bytes(cubin.substr(*variable.initializer, variable.extent.bytes));
    for (const CubinPointer& pointer : variable.pointers) {
      const auto target = module.addresses.find(pointer.symbol);
      const std::uint64_t address =
          (target != module.addresses.end() ? target->second : exec::function_address(pointer.symbol)) + pointer.addend;
      if (target != module.addresses.end()) memory.reveal(target->second);
      std::memcpy(&bytes[pointer.offset], &address, sizeof address);
    }
    memory.write(module.addresses[name], std::as_bytes(std::span(bytes)));
  }
  return module;
}

Kernels::Kernels(const Arch& arch, std::string program, std::filesystem::path folder, CaptureWriter& writer)
    : arch_(arch),
      capability_(facts_of(arch).capability),
      program_(std::move(program)),
      folder_(std::move(folder)),
      writer_(writer) {}

std::string Kernels::stored(std::string_view cubin) const {
  std::string blob = blob_name(cubin);
  if (!std::filesystem::exists(folder_ / kBlobFolder / blob)) write_file(folder_ / kBlobFolder / blob, cubin);
  return blob;
}

std::string Kernels::cubin_of(const std::string& image) {
  if (!cubins_.contains(image))
    cubins_[image] = stored(cubin_for(folder_ / kBlobFolder / image, capability_, program_));
  return cubins_[image];
}

std::string Kernels::linked(const std::vector<std::pair<int, std::string>>& inputs) {
  std::vector<std::pair<int, std::filesystem::path>> files;
  files.reserve(inputs.size());
  for (const auto& [type, blob] : inputs) files.emplace_back(type, folder_ / kBlobFolder / blob);
  return stored(link_for(files, capability_, program_));
}

const device::Kernel& Kernels::find(const std::string& cubin, const std::string& name, int static_shared_bytes) {
  constexpr std::size_t kLongestName = 60;
  if (const auto known = kernels_.find({cubin, name}); known != kernels_.end()) return known->second;
  device::Kernel kernel{.name = short_kernel_name(demangled(name), kLongestName), .code_name = cubin + name};
  try {
    Program program = smsp::read_file(folder_ / writer_.code_of(cubin, name), {.kernel = name}).kernels.front().program;
    program.shared_bytes = static_shared_bytes;
    check_opcodes(program, arch_);
    kernel.code = std::make_shared<const CompiledKernel>(std::move(program), arch_);
    kernel.reach = device::reach_of(*kernel.code);
    kernel.multiplies_matrices = std::ranges::any_of(kernel.code->program.instructions,
                                                     [](const Instruction& each) { return each.traits().is_mma(); });
  } catch (const InputError& error) {
    kernel.unreadable = error;
  }
  return kernels_[{cubin, name}] = std::move(kernel);
}

}  // namespace smsp::record
