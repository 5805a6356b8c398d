#include "arch/resources.hpp"

#include <array>
#include <utility>

#include "support/error.hpp"

namespace smsp {
namespace {

constexpr std::array<std::pair<std::string_view, bool Unlimited::*>, 9> kResources = {{
    {"issue", &Unlimited::issue},
    {"dependencies", &Unlimited::dependencies},
    {"register_ports", &Unlimited::register_ports},
    {"branches", &Unlimited::branches},
    {"instruction_cache", &Unlimited::instruction_cache},
    {"shared_bank_conflicts", &Unlimited::shared_bank_conflicts},
    {"memory_latency", &Unlimited::memory_latency},
    {"memory_bandwidth", &Unlimited::memory_bandwidth},
    {"barriers", &Unlimited::barriers},
}};

}  // namespace

std::vector<std::string> resources_of(const Arch& arch) {
  std::vector<std::string> names;
  names.reserve(kResources.size() + arch.pipes.size());
  for (const auto& resource : kResources) names.emplace_back(resource.first);
  for (const Pipe& pipe : arch.pipes) names.push_back("pipe." + pipe.name);
  return names;
}

Arch with_unlimited(Arch arch, std::string_view resource) {
  const std::vector<std::string> names = resources_of(arch);
  const std::size_t index = std::find(names.begin(), names.end(), resource) - names.begin();
  if (index == names.size()) {
    throw InputError("unknown resource " + std::string(resource) + suggest_nearest(resource, names));
  }
  if (index < kResources.size()) {
    arch.unlimited.*kResources[index].second = true;
  } else {
    arch.unlimited.pipes |= 1U << (index - kResources.size());
  }
  return arch;
}

}  // namespace smsp
