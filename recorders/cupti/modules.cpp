#include "cupti/modules.hpp"

#include <algorithm>
#include <optional>

namespace smsp::record {
namespace {

thread_local std::optional<std::uint32_t> last_loaded;

}  // namespace

const std::string& LoadedCubin::blob(Journal& journal) {
  std::call_once(stored_, [&] {
    blob_ = journal.store(image_);
    std::string().swap(image_);
  });
  return blob_;
}

void Modules::loaded(std::uint32_t id, std::string_view image) {
  auto loaded = std::make_shared<LoadedCubin>(image);
  const std::scoped_lock lock(mutex_);
  if (std::ranges::any_of(loaded->cubin.variables, [](const auto& named) { return named.second.constant; })) {
    for (const auto& [name, kernel] : loaded->cubin.kernels) kernels_with_constants_.insert(name);
  }
  entries_[id] = {std::move(loaded)};
  last_loaded = id;
}

void Modules::unloaded(std::uint32_t id) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(id);
  std::erase_if(ids_, [id](const auto& tie) { return tie.second == id; });
}

void Modules::begin_call() { last_loaded.reset(); }

bool Modules::loaded_during_call() { return last_loaded.has_value(); }

void Modules::end_call(CUmodule module) {
  const std::scoped_lock lock(mutex_);
  const auto entry = last_loaded ? entries_.find(*last_loaded) : entries_.end();
  if (entry == entries_.end()) return;
  entry->second.module = module;
  ids_[module] = entry->first;
}

std::shared_ptr<LoadedCubin> Modules::find(CUmodule module, const std::string& kernel) {
  const std::scoped_lock lock(mutex_);
  const auto has_kernel = [&](const Entry& entry) { return entry.cubin->cubin.kernels.contains(kernel); };
  if (const auto id = ids_.find(module); id != ids_.end() && has_kernel(entries_.at(id->second))) {
    return entries_.at(id->second).cubin;
  }
  // A launch can load its module itself, which is then the newest of those without a handle.
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->second.module != nullptr || !has_kernel(entry->second)) continue;
    entry->second.module = module;
    ids_[module] = entry->first;
    return entry->second.cubin;
  }
  return nullptr;
}

bool Modules::may_have_constants(const std::string& kernel) {
  const std::scoped_lock lock(mutex_);
  return kernels_with_constants_.contains(kernel);
}

}  // namespace smsp::record
