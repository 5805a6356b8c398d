// Follows each launch from the call that makes it to the kernel's end.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "common/journal.hpp"
#include "cupti/buffers.hpp"
#include "cupti/contents.hpp"
#include "cupti/flights.hpp"
#include "cupti/graphs.hpp"
#include "cupti/modules.hpp"
#include "cupti/streams.hpp"

namespace smsp::record {

/// The driver holds locks of its own while it calls back, so no lock here is held during a call to the driver.
class Recorder {
 public:
  Recorder(const Driver& driver, Journal& journal, Modules& modules, Streams& streams)
      : driver_(driver), journal_(journal), modules_(modules), streams_(streams), staging_(driver) {}

  /// Before a call that queues one step, or a graph's. `call` is CUPTI's correlation id.
  void before(std::uint32_t call, std::vector<Step> steps, CUstream stream);
  /// After that call, on the same thread.
  void after(std::uint32_t call, CUstream stream, bool succeeded);
  /// When CUPTI reports that one of the call's kernels has run.
  void ended(std::uint32_t call, End end);

  /// Whether a recorded launch has not been reported yet.
  bool waiting();

 private:
  /// Returns nothing for a launch whose code is not known.
  std::optional<nlohmann::json> keys_of(KernelCall& call);
  void add_outcome(const Flight& flight, std::uint64_t nanoseconds);
  [[nodiscard]] bool keeps_code(const KernelCall& call) const;
  std::shared_ptr<LoadedCubin> cubin_of(CUfunction function, const std::string& kernel, CUmodule& module);
  void copy_constants(const KernelCall& call, CUstream stream, Flight& flight);
  /// What lies at the addresses in `written` is not known.
  void add_buffers(KernelCall& call, const std::set<std::uint64_t>& written, CUstream stream, Flight& flight);
  AddressOrigins steering_of(const KernelCall& call);
  std::optional<std::string> current_device();

  const Driver& driver_;
  Journal& journal_;
  Modules& modules_;
  Streams& streams_;
  Staging staging_;
  std::mutex mutex_;
  std::map<std::uint32_t, FlightsOfCall> calls_;
  std::map<std::tuple<std::string, std::string, Sizes>, AddressOrigins> steering_;  ///< by cubin, kernel and grid
  std::map<CUdevice, std::string> devices_;
};

}  // namespace smsp::record
