// How long each operation of a running program takes by itself, after what those before it have left in the caches. A
// launch that repeats is simulated once for each state that it finds.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "program/record/timer.hpp"
#include "smsp/diagnosis.hpp"
#include "study/scenario/overlap.hpp"
#include "study/scenario/scenario.hpp"
#include "timing/chip/grid.hpp"

namespace smsp {

struct Duration {
  std::size_t work = 0;
  Load load;

  // Of a launch.
  grid::Conditions conditions;
  std::string limit;
  std::optional<std::string> first_guess;
  std::optional<std::string> failure;
};

class Durations {
 public:
  explicit Durations(const Arch& arch) : arch_(arch), l2_(arch) {}

  void add(record::Work work, std::string hash) { works_.push_back({std::move(work), std::move(hash)}); }
  [[nodiscard]] const record::Work& work(std::size_t number) const { return works_.at(number).work; }

  /// The works run next, in this order. The results last as long as this object.
  std::vector<const Duration*> of_next(std::span<const std::size_t> works);

  /// Of a launch that is repeated by itself, since a duration from the disk does not say what it found in L2.
  std::vector<Finding> findings_of(std::size_t work);

 private:
  /// What stands for the state that a work finds: itself, and then the latest others since it last ran.
  using History = std::vector<std::size_t>;

  struct Known {
    record::Work work;
    std::string hash;
    std::shared_ptr<const grid::Grid> grid;  ///< kept only for the latest launches, as it is large
    std::optional<std::string> failure;
    std::list<Duration> durations;
    std::map<double, Duration> recalled;  ///< from the disk, by their microseconds
    bool has_run = false;
  };

  void make_grids(std::span<const std::size_t> works);
  [[nodiscard]] History history_of(std::size_t work) const;
  [[nodiscard]] std::string key_of(const History& history) const;
  /// Whether it is a launch that neither this run nor an earlier one has simulated after that history.
  bool is_new(const History& history);
  void catch_up_l2();
  grid::Conditions conditions_of(const Known& known);
  /// Adds a launch that has yet to be simulated to `fresh`.
  const Duration* find_duration(const History& history, std::vector<Duration*>& fresh);
  [[nodiscard]] Scenario scenario_of(const Duration& duration) const;
  void simulate(Duration& duration) const;

  const Arch& arch_;
  std::deque<Known> works_;
  std::size_t grids_ = 0;
  grid::L2Cache l2_;
  std::vector<std::size_t> not_in_l2_;  ///< the works that have run since, each once and the latest last
  std::vector<std::size_t> latest_;     ///< likewise, but only a few
  std::map<History, const Duration*> by_history_;
};

}  // namespace smsp
