#include "cupti/recorder.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace smsp::record {
namespace {

/// The chosen launches of the call that this thread is in.
thread_local std::vector<std::pair<Place, KernelCall>> under_way;

/// Another thread may be capturing a graph, which forbids some calls to every thread that has not opted out.
class RelaxedCaptureMode {
 public:
  explicit RelaxedCaptureMode(const Driver& driver) : driver_(driver) {
    driver_.cuThreadExchangeStreamCaptureMode(&mode_);
  }
  ~RelaxedCaptureMode() { driver_.cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;

 private:
  const Driver& driver_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

bool holds_any(const Buffer& buffer, const std::set<std::uint64_t>& addresses) {
  const auto first = addresses.lower_bound(buffer.address);
  return first != addresses.end() && *first < buffer.address + buffer.bytes;
}

}  // namespace

void Recorder::before(std::uint32_t call, std::vector<Step> steps, CUstream stream) {
  under_way.clear();
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  // What goes into a graph runs only when that graph is launched.
  if (driver_.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE) return;

  const RelaxedCaptureMode relaxed(driver_);
  std::list<Flight> flights;
  // Nothing can be copied between the nodes of a graph, so what an earlier node may have written is not known.
  std::set<std::uint64_t> written;
  for (Step& step : steps) {
    if (!step.call) {
      written.insert(step.destination);
      continue;
    }
    LaunchRecord& launch = step.call->launch;
    Flight& flight = flights.emplace_back(Flight{launch.kernel, launch.grid, journal_.admit(launch.kernel)});
    if (flight.place) {
      const std::uint64_t content_bytes = keeps_code(*step.call) ? journal_.settings().content_bytes : 0;
      for (const auto& [buffer, small] : find_buffers(driver_, launch.parameters, content_bytes)) {
        const auto snapshot = small && !holds_any(buffer, written) ? staging_.copy(buffer, stream) : std::nullopt;
        if (snapshot) flight.contents[launch.buffers.size()] = *snapshot;
        launch.buffers.push_back(buffer);
      }
      if (content_bytes > 0) copy_constants(*step.call, stream, flight);
      under_way.emplace_back(*flight.place, *step.call);
    }
    for (const std::uint64_t pointer : possible_pointers(launch.parameters)) written.insert(pointer);
  }
  if (under_way.empty()) return;
  const std::scoped_lock lock(mutex_);
  flights_[call].splice(flights_[call].end(), flights);
}

void Recorder::after(std::uint32_t call, bool succeeded) {
  auto launches = std::exchange(under_way, {});
  if (launches.empty()) return;
  if (!succeeded) {
    const std::scoped_lock lock(mutex_);
    // Copies may still be on their way to the snapshots, so those are never given back.
    static auto* const abandoned = new std::list<Flight>;
    abandoned->splice(abandoned->end(), flights_[call]);
    flights_.erase(call);
    return;
  }
  std::call_once(gpu_named_, [this] { name_gpu(); });
  for (auto& [place, kernel_call] : launches) {
    LaunchRecord& launch = kernel_call.launch;
    if (!keeps_code(kernel_call)) {
      journal_.add(place, to_library_call(launch, kernel_call.library));
      continue;
    }
    if (!kernel_call.library.empty()) {
      journal_.note("The capture has code of " + std::string(kernel_call.library) +
                    ", whose licence forbids disassembling it. --no-library-code leaves that out.");
    }
    CUfunction function = function_of(driver_, kernel_call.handle);
    CUmodule module = nullptr;
    const auto cubin = cubin_of(function, launch.kernel, module);
    if (!cubin) {
      journal_.note("CUPTI did not show the code of " + launch.kernel + ", so its launches are left out.");
      continue;
    }
    launch.cubin = cubin->blob(journal_);
    apply_function_attributes(driver_, function, launch);
    journal_.add(place, to_json(launch));
  }
}

void Recorder::ended(std::uint32_t call, std::string_view kernel, const Sizes& grid, std::uint64_t nanoseconds) {
  Flight flight;
  {
    const std::scoped_lock lock(mutex_);
    const auto of_call = flights_.find(call);
    if (of_call == flights_.end()) return;
    std::list<Flight>& flights = of_call->second;
    const auto same =
        std::ranges::find_if(flights, [&](const Flight& one) { return one.kernel == kernel && one.grid == grid; });
    if (same == flights.end()) return;
    flight = std::move(*same);
    flights.erase(same);
    if (flights.empty()) flights_.erase(of_call);
  }
  if (!flight.place) return;
  nlohmann::json keys = {{"measured_microseconds", static_cast<double>(nanoseconds) / 1000}};
  for (const auto& [buffer, snapshot] : flight.contents) {
    if (const auto blob = journal_.store_content(snapshot.bytes)) keys["contents"].push_back({buffer, *blob});
  }
  for (const auto& [offset, snapshot] : flight.constants) {
    if (const auto blob = journal_.store_content(snapshot.bytes)) {
      keys["constants"].push_back({{"bank", kUserBank}, {"offset", offset}, {"content", *blob}});
    }
  }
  journal_.add(*flight.place, std::move(keys));
}

bool Recorder::waiting() {
  const std::scoped_lock lock(mutex_);
  return !flights_.empty();
}

bool Recorder::keeps_code(const KernelCall& call) const {
  return call.library.empty() || !journal_.settings().no_library_code;
}

std::shared_ptr<LoadedCubin> Recorder::cubin_of(CUfunction function, const std::string& kernel, CUmodule& module) {
  return driver_.cuFuncGetModule(&module, function) == CUDA_SUCCESS ? modules_.find(module, kernel) : nullptr;
}

/// A module that is not loaded yet cannot have been written to, and its listing has the first values.
void Recorder::copy_constants(const KernelCall& call, CUstream stream, Flight& flight) {
  if (!modules_.may_have_constants(call.launch.kernel)) return;
  CUmodule module = nullptr;
  const auto loaded = cubin_of(function_of(driver_, call.handle), call.launch.kernel, module);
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
    if (const auto snapshot = staging_.copy(buffer, stream)) flight.constants[offset] = *snapshot;
  }
}

void Recorder::name_gpu() {
  CUdevice device = 0;
  std::array<char, 256> name{};
  if (driver_.cuCtxGetDevice(&device) != CUDA_SUCCESS) return;
  if (driver_.cuDeviceGetName(name.data(), name.size(), device) == CUDA_SUCCESS) journal_.name_gpu(name.data());
}

}  // namespace smsp::record
