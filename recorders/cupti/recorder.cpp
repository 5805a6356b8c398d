#include "cupti/recorder.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <set>
#include <utility>

namespace smsp::record {
namespace {

/// The steps of the call that this thread is in.
thread_local std::vector<Step> under_way;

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

nlohmann::json facts_of(const Driver& driver, CUdevice device, const std::string& name) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return value;
  };
  const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return {{"name", name},
          {"target", "sm_" + std::to_string(capability)},
          {"sms", attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
          {"clock_mhz", attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000},
          {"l2_bytes", attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)},
          {"bus_bits", attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)},
          {"memory_mhz", attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000}};
}

}  // namespace

void Recorder::before(std::uint32_t call, std::vector<Step> steps, CUstream stream) {
  under_way.clear();
  if (!streams_.runs_now(stream)) return;

  const RelaxedCaptureMode relaxed(driver_);
  std::list<Flight> flights;
  // Nothing can be copied between the nodes of a graph, so what an earlier node may have written is not known.
  std::set<std::uint64_t> written;
  for (Step& step : steps) {
    if (step.transfer) {
      written.insert(step.transfer->destination);
      step.admission = journal_.admit_transfer();
    }
    if (!step.call) continue;
    LaunchRecord& launch = step.call->launch;
    step.admission = journal_.admit(launch.kernel);
    Flight& flight = flights.emplace_back(Flight{launch.kernel, launch.grid, step.node_id, step.admission});
    const Departure departure{*step.call, stream, written, flight};
    if (flight.admission) keeps_code(*step.call) ? inputs_.add_all(departure) : inputs_.add_arrays(departure);
    for (const std::uint64_t pointer : possible_pointers(launch.parameters)) written.insert(pointer);
  }
  under_way = std::move(steps);
  if (std::ranges::none_of(flights, [](const Flight& flight) { return flight.admission.has_value(); })) return;
  const std::scoped_lock lock(mutex_);
  calls_[call].flights.splice(calls_[call].flights.end(), flights);
}

void Recorder::after(std::uint32_t call, CUstream stream, bool succeeded) {
  std::vector<Step> steps = std::exchange(under_way, {});
  if (steps.empty()) return;
  if (!succeeded) {
    const std::scoped_lock lock(mutex_);
    // Copies may still be on their way to the snapshots, so those are never given back.
    static auto* const abandoned = new std::list<Flight>;
    abandoned->splice(abandoned->end(), calls_[call].flights);
    calls_.erase(call);
    return;
  }
  const RelaxedCaptureMode relaxed(driver_);
  const std::vector<nlohmann::json> orders = streams_.queue(stream, steps);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Step& step = steps[index];
    std::optional<nlohmann::json> keys;
    if (step.admission && step.call) keys = keys_of(*step.call);
    if (step.admission && step.transfer) keys = to_json(driver_, *step.transfer);
    if (!keys || !step.admission) continue;
    keys->update(orders[index]);
    if (const std::optional<std::string> device = current_device()) (*keys)["device"] = *device;
    step.call ? journal_.add(*step.admission, std::move(*keys))
              : journal_.add_transfer(*step.admission, std::move(*keys));
  }
}

std::optional<nlohmann::json> Recorder::keys_of(KernelCall& call) {
  LaunchRecord& launch = call.launch;
  if (!keeps_code(call)) return to_library_call(launch, call.library);
  if (!call.library.empty()) {
    journal_.note("The capture has code of " + std::string(call.library) +
                  ", whose licence forbids disassembling it. --no-library-code leaves that out.");
  }
  CUmodule module = nullptr;
  const auto cubin = cubin_of(driver_, modules_, call, module);
  if (!cubin) {
    journal_.note("CUPTI did not show the code of " + launch.kernel + ", so its launches are left out.");
    return std::nullopt;
  }
  launch.cubin = cubin->blob(journal_);
  apply_function_attributes(driver_, function_of(driver_, call.handle), launch);
  return to_json(launch);
}

void Recorder::ended(std::uint32_t call, End end) {
  std::vector<std::pair<Flight, std::uint64_t>> landed;
  {
    const std::scoped_lock lock(mutex_);
    const auto of_call = calls_.find(call);
    if (of_call == calls_.end()) return;
    landed = of_call->second.take(std::move(end));
    if (of_call->second.flights.empty()) calls_.erase(of_call);
  }
  for (const auto& [flight, nanoseconds] : landed) add_outcome(flight, nanoseconds);
}

void Recorder::add_outcome(const Flight& flight, std::uint64_t nanoseconds) {
  if (!flight.admission) return;
  nlohmann::json keys = {{"measured_microseconds", static_cast<double>(nanoseconds) / 1000}};
  for (const auto& [buffer, snapshot] : flight.contents) {
    auto blob = journal_.store_content(snapshot.bytes);
    if (!blob) blob = journal_.store_content(snapshot.bytes.substr(0, journal_.settings().content_bytes));
    if (blob) keys["contents"].push_back({buffer, *blob});
  }
  for (const auto& [offset, snapshot] : flight.constants) {
    if (const auto blob = journal_.store_content(snapshot.bytes)) {
      keys["constants"].push_back({{"bank", kUserBank}, {"offset", offset}, {"content", *blob}});
    }
  }
  for (const auto& [slot, address] : flight.variables) {
    if (const auto blob = journal_.store_content({reinterpret_cast<const char*>(&address), sizeof address}))
      keys["constants"].push_back({{"bank", slot.first}, {"offset", slot.second}, {"content", *blob}});
  }
  journal_.add(*flight.admission, std::move(keys));
}

bool Recorder::waiting() {
  const std::scoped_lock lock(mutex_);
  return !calls_.empty();
}

bool Recorder::keeps_code(const KernelCall& call) const {
  return call.library.empty() || !journal_.settings().no_library_code;
}

/// Its UUID, since each process has its own numbers for the devices.
std::optional<std::string> Recorder::current_device() {
  CUdevice device = 0;
  if (driver_.cuCtxGetDevice(&device) != CUDA_SUCCESS) return std::nullopt;
  std::unique_lock lock(mutex_);
  if (const auto known = devices_.find(device); known != devices_.end()) return known->second;
  lock.unlock();
  std::array<char, 256> name{};
  CUuuid uuid{};
  driver_.cuDeviceGetName(name.data(), name.size(), device);
  driver_.cuDeviceGetUuid_v2(&uuid, device);
  const std::string digits = boost::algorithm::hex(std::string(std::begin(uuid.bytes), std::end(uuid.bytes)));
  journal_.name_gpu(name.data(), digits);
  journal_.describe_card(facts_of(driver_, device, name.data()));
  lock.lock();
  return devices_[device] = digits;
}

}  // namespace smsp::record
