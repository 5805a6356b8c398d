// Follows each launch from the call that makes it to the kernel's end.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>

#include "common/journal.hpp"
#include "cupti/buffers.hpp"
#include "cupti/contents.hpp"
#include "cupti/graphs.hpp"
#include "cupti/modules.hpp"

namespace smsp::record {

/// The driver holds locks of its own while it calls back, so no lock here is held during a call to the driver.
class Recorder {
 public:
  Recorder(const Driver& driver, Journal& journal, Modules& modules)
      : driver_(driver), journal_(journal), modules_(modules), staging_(driver) {}

  /// Before a call that launches one kernel, or a graph's steps. `call` is CUPTI's correlation id.
  void before(std::uint32_t call, std::vector<Step> steps, CUstream stream);
  /// After that call, on the same thread.
  void after(std::uint32_t call, bool succeeded);
  /// When CUPTI reports that one of the call's kernels has run. `node_ids` are those of its graph node, if any.
  void ended(std::uint32_t call, std::string_view kernel, const Sizes& grid, const std::set<std::uint64_t>& node_ids,
             std::uint64_t nanoseconds);

  /// Whether a recorded launch has not been reported yet.
  bool waiting();

 private:
  /// A kernel on its way. One that the filters left out has no place, and only keeps a graph's kernels in step.
  struct Flight {
    std::string kernel;
    Sizes grid;
    std::uint64_t node_id = 0;
    std::optional<Place> place;
    std::map<std::size_t, Snapshot> contents;     ///< by index in the launch's buffers
    std::map<std::uint64_t, Snapshot> constants;  ///< by offset in their bank
  };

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
  Staging staging_;
  std::mutex mutex_;
  std::map<std::uint32_t, std::list<Flight>> flights_;
  std::map<std::pair<std::string, std::string>, AddressOrigins> steering_;  ///< by cubin and kernel
  std::map<CUdevice, std::string> devices_;
};

}  // namespace smsp::record
