#include "cupti/inputs.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace smsp::record {
namespace {

constexpr int kDeepestTable = 3;
constexpr std::size_t kMostSearchedBytes = 1 << 20;
constexpr std::size_t kMostPointers = 1 << 16;
constexpr std::uint64_t kMostPageLockedBytes = 1 << 30;

bool holds_any(const Buffer& buffer, const std::set<std::uint64_t>& addresses) {
  const auto first = addresses.lower_bound(buffer.address);
  return first != addresses.end() && *first < buffer.address + buffer.bytes;
}

std::string grid_in_words(const KernelCall& call) { return nlohmann::json(call.launch.grid).dump(); }

/// The stream may be waiting for something that the program has yet to do, so the patience has a limit.
bool becomes_idle(const Driver& driver, CUstream stream) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  CUresult state = CUDA_SUCCESS;
  while ((state = driver.cuStreamQuery(stream)) == CUDA_ERROR_NOT_READY && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
  return state == CUDA_SUCCESS;
}

}  // namespace

std::shared_ptr<LoadedCubin> cubin_of(const Driver& driver, Modules& modules, const KernelCall& call,
                                      CUmodule& module) {
  if (driver.cuFuncGetModule(&module, function_of(driver, call.handle)) != CUDA_SUCCESS) return nullptr;
  return modules.find(module, call.launch.kernel);
}

template <class Answer>
Answer Inputs::ask(const char* question, const KernelCall& call, const std::string& case_of_kernel,
                   std::map<std::string, Answer>& answers) {
  CUmodule module = nullptr;
  const auto cubin = cubin_of(driver_, modules_, call, module);
  if (!cubin) return {};
  LaunchRecord launch = call.launch;
  launch.cubin = cubin->blob(journal_);
  const std::string key = launch.cubin + launch.kernel + case_of_kernel;
  std::unique_lock lock(mutex_);
  if (const auto known = answers.find(key); known != answers.end()) return known->second;
  lock.unlock();
  apply_function_attributes(driver_, function_of(driver_, call.handle), launch);
  Answer answer;
  try {
    answer = journal_.ask(question, to_json(launch)).get<Answer>();
  } catch (const std::runtime_error&) {
    // Saving the capture meets the same fault, and tells of it.
  }
  lock.lock();
  return answers[key] = answer;
}

void Inputs::add_arrays(const Departure& departure) {
  copy_buffers(departure, find_buffers(driver_, departure.call.launch.parameters, {}, {.is_library_call = true}));
}

void Inputs::add_all(const Departure& departure) {
  const Settings& settings = journal_.settings();
  const Steering steering = settings.steering_bytes > 0
                                ? ask("steering", departure.call, grid_in_words(departure.call), steering_)
                                : Steering();
  const ContentLimits limits{settings.content_bytes, settings.steering_bytes, steering.origins};
  // Nothing can be copied between the nodes of a graph, and an earlier one may have written anywhere.
  const bool can_look_further = departure.written.empty();
  if (can_look_further) find_variables(departure, steering);
  std::set<std::uint64_t> further;
  for (const auto& [slot, address] : departure.flight.variables) further.insert(address);
  for (int depth = 0;; ++depth) {
    std::vector<FoundBuffer> buffers = find_buffers(driver_, departure.call.launch.parameters, further, limits);
    for (FoundBuffer& each : buffers) each.may_hold_indices = steering.has_indices;
    shorten(departure.call, buffers);
    copy_buffers(departure, buffers);
    if (!can_look_further || !steering.follows_loaded_pointers() || depth == kDeepestTable) break;
    const std::size_t before = further.size();
    further.merge(pointers_in_contents(departure));
    if (further.size() == before) break;
  }
  if (limits.bytes > 0) copy_constants(departure);
}

void Inputs::shorten(const KernelCall& call, std::vector<FoundBuffer>& buffers) {
  constexpr std::uint64_t kLeastWorthAsking = 8 << 20;
  const auto is_long = [](const FoundBuffer& each) { return each.wanted_bytes > kLeastWorthAsking; };
  if (journal_.settings().steering_bytes == 0 || std::ranges::none_of(buffers, is_long)) return;
  KernelCall with_buffers = call;
  with_buffers.launch.buffers.clear();
  for (const FoundBuffer& each : buffers) with_buffers.launch.buffers.push_back(each.buffer);
  const Extents extents = ask("extents", with_buffers, grid_in_words(call) + call.launch.parameters, extents_);
  for (FoundBuffer& each : buffers) {
    const auto extent = extents.find(each.buffer.address);
    const std::uint64_t bytes =
        std::min(each.buffer.bytes, extent != extents.end() ? extent->second : each.buffer.bytes);
    if (bytes <= each.wanted_bytes) {
      each.wanted_bytes = bytes;
    } else if (is_long(each)) {
      // Of an array that is too long to keep whole, only the start of indices is worth any room, and only spare room.
      if (!each.may_hold_indices) each.wanted_bytes = 0;
      each.may_hold_indices = false;
    }
  }
}

bool Inputs::has_room(const ContentShares::Wish& wish) {
  const std::uint64_t queued = staging_.bytes_in_use();
  const std::scoped_lock lock(mutex_);
  return queued + wish.bytes <= kMostPageLockedBytes && shares_.grants(wish, journal_.content_bytes() + queued);
}

void Inputs::copy_buffers(const Departure& departure, const std::vector<FoundBuffer>& buffers) {
  std::vector<Buffer>& listed = departure.call.launch.buffers;
  listed.clear();
  departure.flight.contents.clear();
  const std::uint64_t bytes_of_any = journal_.settings().content_bytes;
  for (auto [buffer, bytes, may_hold_indices] : buffers) {
    if (bytes > bytes_of_any && !has_room({departure.call.launch.kernel, buffer.address, bytes, may_hold_indices})) {
      journal_.note("Room for contents ran short, of 2 GB in all, so some launches have only the start of a buffer.");
      bytes = bytes_of_any;
    }
    const bool is_known = bytes > 0 && !holds_any(buffer, departure.written);
    const auto snapshot = is_known ? staging_.copy({buffer.address, bytes}, departure.stream) : std::nullopt;
    if (snapshot) departure.flight.contents[listed.size()] = *snapshot;
    listed.push_back(buffer);
  }
}

/// A module that is not loaded yet cannot have been written to, and its listing has the first values.
void Inputs::copy_constants(const Departure& departure) {
  if (!modules_.may_have_constants(departure.call.launch.kernel)) return;
  CUmodule module = nullptr;
  const auto loaded = cubin_of(driver_, modules_, departure.call, module);
  if (!loaded) return;
  std::map<std::uint64_t, Buffer> variables;
  for (const auto& [name, variable] : loaded->cubin.variables) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (variable.constant && driver_.cuModuleGetGlobal(&address, &bytes, module, name.c_str()) == CUDA_SUCCESS) {
      variables[variable.extent.offset] = {address, bytes};
    }
  }
  for (const auto& [offset, buffer] : variables) {
    if (const auto snapshot = staging_.copy(buffer, departure.stream)) departure.flight.constants[offset] = *snapshot;
  }
}

void Inputs::find_variables(const Departure& departure, const Steering& steering) {
  CUmodule module = nullptr;
  if (steering.variables.empty() || !cubin_of(driver_, modules_, departure.call, module)) return;
  for (const auto& [slot, name] : steering.variables) {
    CUdeviceptr address = 0;
    if (driver_.cuModuleGetGlobal(&address, nullptr, module, name.c_str()) == CUDA_SUCCESS)
      departure.flight.variables[slot] = address;
  }
}

std::set<std::uint64_t> Inputs::pointers_in_contents(const Departure& departure) {
  if (!becomes_idle(driver_, departure.stream)) return {};
  std::set<std::uint64_t> pointers;
  for (const auto& [buffer, snapshot] : departure.flight.contents) {
    for (const std::uint64_t value : possible_pointers(snapshot.bytes.substr(0, kMostSearchedBytes))) {
      CUdeviceptr start = 0;
      std::size_t bytes = 0;
      if (pointers.size() < kMostPointers && driver_.cuMemGetAddressRange(&start, &bytes, value) == CUDA_SUCCESS)
        pointers.insert(value);
    }
  }
  return pointers;
}

}  // namespace smsp::record
