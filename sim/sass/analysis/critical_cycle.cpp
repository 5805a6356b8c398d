#include "sass/analysis/critical_cycle.hpp"

#include <algorithm>
#include <array>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/howard_cycle_ratio.hpp>

#include "sass/analysis/dependences.hpp"

namespace smsp {
namespace {

struct Link {
  double latency = 0;
  double iterations = 0;
};

using LinkGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Link>;

/// The hardware has no interlock: it waits for a result only as far as the control codes say.
class EnforcedWaits {
 public:
  /// Positions run over two iterations, so that a carried dependence is a plain range.
  EnforcedWaits(std::span<const Instruction> body, const Arch& arch) : body_(body), issue_(1), waits_(1) {
    for (std::size_t position = 0; position < 2 * body.size(); ++position) {
      const Control& control = *body[position % body.size()].control;
      issue_.push_back(issue_.back() + least_gap_after(control, arch));
      auto waits = waits_.back();
      for (int counter = 0; counter < kScoreboardCounters; ++counter)
        waits[counter] += control.wait_mask >> counter & 1;
      waits_.push_back(waits);
    }
  }

  [[nodiscard]] std::int64_t latency(std::size_t from, std::size_t to, const Dependence& dependence,
                                     bool tracked) const {
    if (dependence.carried) to += body_.size();
    const std::uint8_t counter = body_[from].control->write_counter;
    const std::size_t first_to_see = from + (issue_[from + 1] - issue_[from] < 2 ? 2 : 1);
    const bool awaited = tracked && counter != Control::kNoCounter && first_to_see <= to &&
                         waits_[to + 1][counter] > waits_[first_to_see][counter];
    return awaited ? dependence.latency : std::min<std::int64_t>(dependence.latency, issue_[to] - issue_[from]);
  }

 private:
  std::span<const Instruction> body_;
  std::vector<std::int64_t> issue_;                          ///< by stall counts alone
  std::vector<std::array<int, kScoreboardCounters>> waits_;  ///< on each counter, before each position
};

LinkGraph link_graph(std::span<const Instruction> body, const Arch& arch) {
  const int size = static_cast<int>(body.size());
  Successors round(body.size());
  for (int i = 0; i < size; ++i) round[i] = {(i + 1) % size};
  const DependenceGraph dependences = dependence_graph(body, round, arch, size);
  const EnforcedWaits enforced(body, arch);

  LinkGraph graph(body.size());
  for (std::size_t from = 0; from < body.size(); ++from) {
    const bool tracked = arch.class_of(body[from])->tracked;
    for (const auto edge : boost::make_iterator_range(boost::out_edges(from, dependences))) {
      const Dependence& dependence = dependences[edge];
      if (dependence.kind != Dependence::Kind::result) continue;
      const std::size_t to = boost::target(edge, dependences);
      boost::add_edge(
          from, to,
          Link{static_cast<double>(enforced.latency(from, to, dependence, tracked)), dependence.carried ? 1.0 : 0.0},
          graph);
    }
    boost::add_edge(from, from, Link{0, 1}, graph);  // Howard's method needs an edge out of every vertex
  }
  return graph;
}

}  // namespace

int least_gap_after(const Control& control, const Arch& arch) {
  return control.dual && arch.issue_width > 1 ? 0 : std::max<int>(control.stall, 1);
}

CriticalCycle critical_cycle_of(std::span<const Instruction> body, const Arch& arch) {
  const LinkGraph graph = link_graph(body, arch);
  std::vector<LinkGraph::edge_descriptor> edges;
  boost::maximum_cycle_ratio(graph, boost::get(boost::vertex_index, graph), boost::get(&Link::latency, graph),
                             boost::get(&Link::iterations, graph), &edges);

  CriticalCycle cycle;
  for (const auto edge : edges) {
    cycle.links.push_back({static_cast<int>(boost::source(edge, graph)), static_cast<int>(graph[edge].latency)});
    cycle.iterations += static_cast<int>(graph[edge].iterations);
    cycle.cycles += cycle.links.back().latency;
  }
  if (cycle.cycles == 0) return {};
  const auto first =
      std::min_element(cycle.links.begin(), cycle.links.end(),
                       [](const CycleLink& a, const CycleLink& b) { return a.instruction < b.instruction; });
  std::rotate(cycle.links.begin(), first, cycle.links.end());
  return cycle;
}

}  // namespace smsp
