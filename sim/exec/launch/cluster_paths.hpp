// The paths of warps that interact. When the model asks for a step that has to wait for other warps, those are executed
// ahead of it, and their steps are kept until it asks for them too.
#pragma once

#include <deque>
#include <memory>

#include "exec/launch/cluster.hpp"

namespace smsp::exec {

class ClusterPaths {
 public:
  /// The arguments after `execution` are a Cluster's.
  ClusterPaths(std::shared_ptr<Execution> execution, std::uint64_t index, Tickets tickets, Word first_resident);

  /// Throws InputError for a deadlock.
  void next(int warp, Step& step);

 private:
  /// Steps that have been made and not asked for, without the room for lines that most of them do not need.
  struct Backlog {
    struct Entry {
      std::uint32_t first = 0;
      std::uint32_t last = 0;
      Step::Details details;
    };
    std::deque<Entry> steps;
    std::deque<LineAccess> lines;
  };

  bool run_others(int waiting);

  std::shared_ptr<Execution> execution_;
  Cluster cluster_;
  std::vector<Backlog> backlogs_;
};

std::unique_ptr<Path> path_in_cluster(std::shared_ptr<ClusterPaths> cluster, int warp);

}  // namespace smsp::exec
