// Gives each cluster that was not executed the nearest sample that takes the same way through the code.
#pragma once

#include "timing/chip/census.hpp"
#include "timing/chip/survey.hpp"

namespace smsp::grid {

class Likeness {
 public:
  /// With no census, all clusters count as taking the same way.
  explicit Likeness(std::optional<std::vector<CountedRun>> census) : census_(std::move(census)) {}

  /// One cluster for each way that no sample takes. Ways count as alike as coarsely as it takes to need at most `most`.
  std::vector<std::uint64_t> clusters_to_sample(const Survey& survey, std::size_t most);

  /// Those of the whole grid, once the survey has these samples too.
  [[nodiscard]] std::vector<ClusterRun> runs_of(const Survey& survey) const;

 private:
  /// The logarithms of the parts of a cluster's work, rounded.
  using Way = std::array<int, 4>;
  using Samples = std::map<Way, std::vector<const ClusterRecord*>>;

  [[nodiscard]] Way way_of(const Work& work) const;
  [[nodiscard]] Work work_at(std::uint64_t cluster) const;
  [[nodiscard]] Samples samples_by_way(const Survey& survey) const;
  void add_runs(const CountedRun& counted, const Survey& survey, const Samples& samples,
                std::vector<ClusterRun>& runs) const;

  std::optional<std::vector<CountedRun>> census_;
  double coarseness_ = 0.1;  ///< the step of the logarithms by which work is told apart
};

}  // namespace smsp::grid
