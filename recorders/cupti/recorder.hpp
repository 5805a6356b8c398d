// Follows each launch from the call that makes it to the kernel's end.
#pragma once

#include <map>
#include <mutex>

#include "common/journal.hpp"
#include "cupti/flights.hpp"
#include "cupti/graphs.hpp"
#include "cupti/inputs.hpp"
#include "cupti/modules.hpp"
#include "cupti/streams.hpp"

namespace smsp::record {

/// The driver holds locks of its own while it calls back, so no lock here is held during a call to the driver.
class Recorder {
 public:
  Recorder(const Driver& driver, Journal& journal, Modules& modules, Streams& streams)
      : driver_(driver), journal_(journal), modules_(modules), streams_(streams), inputs_(driver, journal, modules) {}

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
  std::optional<std::string> current_device();

  const Driver& driver_;
  Journal& journal_;
  Modules& modules_;
  Streams& streams_;
  Inputs inputs_;
  std::mutex mutex_;
  std::map<std::uint32_t, FlightsOfCall> calls_;
  std::map<CUdevice, std::string> devices_;
};

}  // namespace smsp::record
