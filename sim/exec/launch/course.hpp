// What a launch's blocks do, in brief, so that it can be compared with what they do when some data is not known.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "exec/launch/plan.hpp"
#include "exec/values/followed_memory.hpp"

namespace smsp::exec {

class Course {
 public:
  /// Executes clusters from all over the grid, until all are done or Walk::effort passes `most_effort`.
  Course(const Plan& plan, std::uint64_t most_effort);

  /// If not, other blocks may read more than bytes_read shows.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  [[nodiscard]] const BytesRead& bytes_read() const { return bytes_read_; }

  /// Whether a branch or an address was guessed, other than that of a slow path.
  [[nodiscard]] bool has_guesses() const;
  /// Whether an address or a trip count was.
  [[nodiscard]] bool lacks_indices() const;

  /// Whether the same launch with less data does the same work on the same lines, with no new guess but those about
  /// slow paths. If it lacks only the content of the buffer at `address`, the clusters that read that are enough.
  [[nodiscard]] bool is_taken_by(const Plan& plan, std::optional<std::uint64_t> address = std::nullopt) const;

 private:
  struct ClusterCourse {
    std::uint64_t index = 0;
    std::uint64_t digest = 0;
    BytesRead bytes_read;
  };

  [[nodiscard]] bool has_more_guesses(const Assumptions& these, const Assumptions& those) const;

  std::uint64_t most_steps_;  ///< of a cluster
  std::vector<bool> is_slow_path_;
  std::vector<ClusterCourse> clusters_;
  Assumptions assumptions_;
  BytesRead bytes_read_;
  bool is_complete_;
};

}  // namespace smsp::exec
