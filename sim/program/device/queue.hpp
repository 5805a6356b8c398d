// Decides when launches are computed: as late as the program cannot tell, and never if nobody needs them.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "program/device/runner.hpp"
#include "program/device/span.hpp"

namespace smsp::device {

/// In warp instructions: about a second.
inline constexpr std::uint64_t kSpareEffort = 20'000'000;

/// Whatever computes throws KernelFault or InputError, as Runner::run does.
class Queue {
 public:
  Queue(const Arch& arch, Host& host, HostMemory& host_memory, Store& store)
      : runner(arch, host, host_memory, store), arch_(arch), host_memory_(host_memory), store_(store) {}

  /// The launch has promised its values already.
  void add(const std::shared_ptr<QueuedLaunch>& launch);

  /// Computes the launches that these contents depend on.
  void compute(const Contents& contents);
  /// Whether that takes at most about so many warp instructions.
  [[nodiscard]] static bool costs_at_most(const Contents& contents, std::uint64_t effort);
  /// Whether it takes more, and they rest on a product of matrices. One of those leads to all before it in a model, at
  /// a rate that no CPU can follow, so only the program itself may ask for such contents.
  [[nodiscard]] static bool is_out_of_reach(const Contents& contents, std::uint64_t effort);

  /// Runs the launches whose effects the host can see, and copies the inputs of those that only read its memory.
  void settle();
  /// Whether the host has to settle before it reads that memory, or writes it.
  [[nodiscard]] bool is_busy_with(const Range& allocation, bool to_write) const;
  [[nodiscard]] bool has_results_for_host() const;

  /// Returns false if no launch waits.
  bool compute_oldest();
  /// The latest launch of that kernel, if it waits.
  void compute_latest(const Kernel& kernel);
  /// Whether so many launches wait that they take much memory themselves.
  bool is_too_long();

  Runner runner;

 private:
  using Launches = std::vector<std::shared_ptr<QueuedLaunch>>;

  Launches producers_of(const Contents& contents);
  bool is_worth_narrowing(const QueuedLaunch& launch, std::optional<Range> needed);
  bool try_to_narrow(QueuedLaunch& launch, std::optional<Range> needed);
  void run_with_predecessors(Launches wanted, bool is_settling);

  const Arch& arch_;
  HostMemory& host_memory_;
  Store& store_;
  std::deque<std::weak_ptr<QueuedLaunch>> waiting_;
  std::deque<std::shared_ptr<QueuedLaunch>> due_;
  std::unordered_map<Digest, Span> spans_;  ///< by call
  Ranges read_by_due_;
  Ranges written_by_due_;
  std::size_t regions_waiting_ = 0;  ///< or more, since launches vanish unseen
  std::size_t next_count_at_ = 0;
};

}  // namespace smsp::device
