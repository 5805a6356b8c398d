// Everything that the program has queued, in one line, and how long a stretch of it would take on the GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace smsp::record {

enum class Transfer : std::uint8_t { fill, within_device, pinned, pageable };

class Timeline {
 public:
  void add_launch(const nlohmann::json& launch, const void* stream);
  void add_transfer(Transfer transfer, std::uint64_t bytes);
  void follows_in_graph() { steps_.back().follows_in_graph = true; }

  /// Where an event that is recorded now stands.
  [[nodiscard]] std::size_t now() const { return steps_.size(); }

  /// Simulates the launches of that stretch, each kind once. NaN if one of them cannot be.
  double microseconds_between(std::size_t begin, std::size_t end);

 private:
  using LaunchId = std::size_t;

  struct Step {
    std::optional<LaunchId> launch;
    const void* stream = nullptr;
    double microseconds = 0;  ///< of a transfer
    bool empties_l2 = false;
    bool follows_in_graph = false;  ///< so that no call of its own queues it
  };

  /// The launches of a stretch in the order of their first appearance, which the simulator takes to repeat.
  struct Sequence {
    std::vector<LaunchId> launches;
    bool cold = true;

    auto operator<=>(const Sequence&) const = default;
  };

  [[nodiscard]] Sequence sequence_of(std::size_t begin, std::size_t end) const;
  [[nodiscard]] std::vector<LaunchId> launches_since_last_time(std::size_t begin, LaunchId launch) const;
  const std::map<LaunchId, double>& durations_in(const Sequence& sequence);

  std::vector<Step> steps_;
  std::map<std::string, LaunchId> ids_;
  std::vector<const std::string*> launches_;  ///< as JSON, by id
  std::map<Sequence, std::map<LaunchId, double>> durations_;
};

}  // namespace smsp::record
