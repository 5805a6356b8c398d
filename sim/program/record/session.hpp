// Serves the stand-in of one process, which has a context of the virtual device to itself. questions.hpp has the words.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "program/device/context.hpp"
#include "program/record/modules.hpp"
#include "program/record/questions.hpp"
#include "program/record/server.hpp"
#include "program/record/timer.hpp"
#include "support/progress.hpp"

namespace smsp::record {

/// What the sessions of one program share.
struct VirtualGpu {
  const Arch& arch;
  std::filesystem::path folder;
  device::ContextOptions options;
  Kernels kernels;
  std::function<void(const std::string& sentence)> tell;
  MakeTimer make_timer;
  std::string arch_hash;

  device::LaunchCounts counts;  ///< of the sessions that have ended
  std::uint64_t content_bytes = 0;
  std::set<std::string> told;
  bool has_used_events = false;
};

class Session final : public Conversation, private device::Host {
 public:
  Session(const Channel& channel, VirtualGpu& gpu)
      : channel_(channel),
        gpu_(gpu),
        context_(gpu.arch, *this, gpu.options),
        identities_(gpu.arch, gpu.arch_hash),
        timer_(gpu.make_timer(gpu.arch)) {}

  nlohmann::json reply_to(const nlohmann::json& question) override;
  void idle() override;
  void end() override;

 private:
  nlohmann::json answer(const std::string& kind, const nlohmann::json& about);
  nlohmann::json answer_on_memory(const std::string& kind, const nlohmann::json& about);
  nlohmann::json load(const nlohmann::json& about);
  nlohmann::json launch(const nlohmann::json& about);
  void queue(const nlohmann::json& about);
  Work work_in(const nlohmann::json& keys);
  Content content_of(const std::string& blob);
  /// Returns the ids of the launches that could not be simulated.
  std::vector<std::uint64_t> advance(double now);
  nlohmann::json ends(const nlohmann::json& about);
  const device::Kernel& kernel_of(const nlohmann::json& launch);
  /// Runs work that may compute, and keeps the fault that it meets.
  void guarded(const std::function<void()>& work);

  void read(std::uint64_t address, std::span<std::byte> to) override;
  void write(std::uint64_t address, std::span<const std::byte> from) override;
  void print(std::string_view text, bool is_error) override;
  void tell(const std::string& sentence) override;
  void progress(std::uint64_t done, std::uint64_t blocks) override;
  bool has_room_for(std::uint64_t bytes) override;
  std::string keep(std::string_view bytes) override;
  device::LaunchKind kind_of(const device::Call& call) override;

  const Channel& channel_;
  VirtualGpu& gpu_;
  std::deque<device::Module> modules_;
  device::Context context_;
  Identities identities_;
  std::unique_ptr<Timer> timer_;
  std::vector<const device::Kernel*> kernels_of_works_;  ///< null for a work that is no launch
  std::map<std::string, Content> contents_;              ///< by their blobs
  std::optional<int> fault_;                             ///< a cudaError_t, which every later call gets
  std::optional<ProgressLine> progress_;
  bool has_ended_ = false;
};

}  // namespace smsp::record
