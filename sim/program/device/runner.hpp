// Computes one launch, unless the same has been computed before.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "exec/compute/compute.hpp"
#include "program/device/host_memory.hpp"
#include "program/device/queued_launch.hpp"
#include "program/device/values.hpp"

namespace smsp::device {

class Runner {
 public:
  Runner(const Arch& arch, Host& host, HostMemory& host_memory, Store& store)
      : arch_(arch), host_(host), host_memory_(host_memory), store_(store) {}

  /// If the same call has met the same inputs before, gives the launch's values their digests, and their bytes where
  /// those are still at hand. Returns whether that leaves nothing to compute.
  bool recall(QueuedLaunch& launch);

  /// Its inputs must be computed. Throws KernelFault or InputError, and the same again if it is called again.
  void run(QueuedLaunch& launch);

  LaunchCounts counts;
  exec::DeviceHeap heap;
  Ranges computed_on;  ///< the device memory that has needed real bytes

 private:
  using Digests = std::vector<Digest>;  ///< one for each region

  std::optional<Digests> digests_before(const QueuedLaunch& launch);
  void compute(QueuedLaunch& launch);
  std::shared_ptr<Storage> storage_for(Region& region);
  void remember(const QueuedLaunch& launch, const Digests& before, const Digests& after);

  const Arch& arch_;
  Host& host_;
  HostMemory& host_memory_;
  Store& store_;
  std::unordered_map<Digest, Digests> outcomes_;  ///< by the call and its inputs
};

}  // namespace smsp::device
