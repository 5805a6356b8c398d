// The GPU as one process of a program sees it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "program/device/timing_data.hpp"
#include "program/device/values.hpp"

namespace smsp::device {

struct ContextOptions {
  Values values = Values::on_demand;
  std::uint64_t content_bytes = 0;      ///< the most that timing gets of one buffer
  std::uint64_t any_content_bytes = 0;  ///< up to this size it also gets what decides nothing, if that is at hand
  /// What queued launches may keep alive of the memory that the program has since overwritten or freed.
  std::uint64_t spare_bytes = 512 << 20;
};

/// What the timing of a launch needs besides its shape and its parameters.
struct TimedInputs {
  struct Constant {
    int bank = 0;
    int offset = 0;
    std::string file;
  };

  std::vector<TimedBuffer> buffers;
  std::vector<Constant> constants;
  TextureLayouts textures;
};

/// Its functions, and those of its memory, throw Refused, KernelFault or InputError. After a KernelFault it is of no
/// further use, as a context of CUDA is.
class Context {
 public:
  Context(const Arch& arch, Host& host, const ContextOptions& options);

  Memory& memory() { return memory_; }
  HostMemory& host_memory() { return host_memory_; }

  /// Queues a launch, whose one argument is its parameter area. The kernel and the module must outlive the context.
  /// Unless it `is_timed`, the result has no content.
  TimedInputs launch(const Kernel& kernel, const Module& module, Launch launch, bool is_timed);

  void call_library(LibraryWork work);
  /// What a part of one allocation holds after all that has been queued.
  std::string read(const Range& range);

  /// The program waits for the GPU.
  void synchronise();
  /// Whether the program could be waiting for a kernel to write its managed or pinned memory, with no call.
  [[nodiscard]] bool may_be_awaited() const;
  /// Finds out whether the fault that timing has met in that kernel is real.
  void check(const Kernel& kernel) { queue_.compute_latest(kernel); }
  /// Call it before the program goes on after any other call.
  void end_call();

  /// Returns the value of the object.
  std::uint64_t add_texture(const exec::Texture& texture);
  void remove_texture(std::uint64_t object);

  void set_heap_bytes(std::uint64_t bytes);
  [[nodiscard]] const LaunchCounts& counts() const { return queue_.runner.counts; }

 private:
  std::shared_ptr<Call> call_of(const Kernel& kernel, const Module& module, Launch launch);
  Content constant_content(const Allocation& variable);
  Textures& textures_to_change();
  int& checks_of(const Call& call) { return checks_[{call.kernel, call.launch.grid->size()}]; }
  bool is_seen_to_stray(const Call& call, const Allocations& pointed_to);
  void enqueue(const std::shared_ptr<Call>& call, const Targets::Uses& uses);
  void add_region(QueuedLaunch& launch, Allocation& allocation, bool writes, bool varies);

  const Arch& arch_;
  Host& host_;
  ContextOptions options_;
  Store store_;
  HostMemory host_memory_;
  Queue queue_;
  Memory memory_;
  Tables tables_;
  TimingData timing_data_;
  std::uint64_t heap_bytes_ = 8 << 20;
  std::shared_ptr<Textures> textures_ = std::make_shared<Textures>();
  std::uint64_t texture_changes_ = 0;
  std::unordered_map<Digest, std::shared_ptr<Call>> calls_;
  /// How many launches of each kernel and grid could have been computed only to find their faults.
  std::map<std::pair<const Kernel*, std::uint64_t>, int> checks_;
  std::unordered_map<std::string, bool> strays_;                             ///< by kind
  std::unordered_map<std::uint64_t, std::pair<Digest, Content>> constants_;  ///< by the variable's address
};

}  // namespace smsp::device
