#include "stand_in/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "stand_in/host.hpp"

namespace smsp::record {
namespace {

/// How far back the launches before a stretch are taken into account.
constexpr std::size_t kMostEarlierSteps = 8;
constexpr std::size_t kLaunchesWorthTelling = 20;

}  // namespace

void Timeline::add_launch(const nlohmann::json& launch, const void* stream) {
  const auto [entry, is_new] = ids_.emplace(launch.dump(), launches_.size());
  if (is_new) launches_.push_back(&entry->first);
  steps_.push_back({.launch = entry->second, .stream = stream});
}

void Timeline::add_transfer(Transfer transfer, std::uint64_t bytes) {
  const HostCosts& costs = device().host;
  const double streaming = costs.streaming_share * device().bytes_per_microsecond;
  const std::map<Transfer, double> rates = {{Transfer::fill, streaming},
                                            {Transfer::within_device, streaming / 2},
                                            {Transfer::pinned, costs.pinned_bytes_per_microsecond},
                                            {Transfer::pageable, costs.pageable_bytes_per_microsecond}};
  steps_.push_back({.microseconds = costs.transfer_start + static_cast<double>(bytes) / rates.at(transfer),
                    .empties_l2 = std::cmp_greater_equal(bytes, device().l2_bytes)});
}

/// A benchmark that times each launch by itself may run other kernels in between, which change what L2 holds.
std::vector<Timeline::LaunchId> Timeline::launches_since_last_time(std::size_t begin, LaunchId launch) const {
  std::vector<LaunchId> since;
  for (std::size_t back = 1; back <= std::min(begin, kMostEarlierSteps); ++back) {
    const std::optional<LaunchId>& earlier = steps_[begin - back].launch;
    if (earlier == launch) return since;
    if (earlier) since.insert(since.begin(), *earlier);
  }
  return {};
}

Timeline::Sequence Timeline::sequence_of(std::size_t begin, std::size_t end) const {
  Sequence sequence;
  std::vector<LaunchId> launches;
  for (std::size_t index = begin; index < end; ++index) {
    if (!steps_[index].launch) continue;
    launches.push_back(*steps_[index].launch);
    // Benchmarks empty L2 with a large memset before each launch.
    bool emptied = false;
    for (std::size_t before = index; before > 0 && !steps_[before - 1].launch; --before) {
      emptied |= steps_[before - 1].empties_l2;
    }
    sequence.cold &= emptied;
  }
  if (!sequence.cold && std::ranges::count(launches, launches.back()) == 1) {
    std::ranges::copy(launches_since_last_time(begin, launches.back()), std::back_inserter(launches));
  }
  std::set<LaunchId> seen;
  std::ranges::copy_if(launches, std::back_inserter(sequence.launches),
                       [&](LaunchId id) { return seen.insert(id).second; });
  return sequence;
}

const std::map<Timeline::LaunchId, double>& Timeline::durations_in(const Sequence& sequence) {
  const auto [entry, is_new] = durations_.try_emplace(sequence);
  if (!is_new || sequence.launches.empty()) return entry->second;
  if (sequence.launches.size() >= kLaunchesWorthTelling) {
    tell_once("Simulating " + std::to_string(sequence.launches.size()) + " different launches for a pair of events.");
  }
  nlohmann::json launches;
  for (const LaunchId id : sequence.launches) launches.push_back(nlohmann::json::parse(*launches_[id]));
  std::vector<double> times(launches.size(), std::nan(""));
  try {
    times = ask("microseconds", {{"launches", launches}, {"cold", sequence.cold}}).get<std::vector<double>>();
  } catch (const std::runtime_error& error) {
    tell_once(std::string("Events give NaN around a launch that cannot be simulated. ") + error.what());
  }
  for (std::size_t index = 0; index < times.size(); ++index) entry->second[sequence.launches[index]] = times[index];
  return entry->second;
}

double Timeline::microseconds_between(std::size_t begin, std::size_t end) {
  if (end < begin) return -microseconds_between(end, begin);
  const std::map<LaunchId, double>& durations = durations_in(sequence_of(begin, end));
  // The GPU runs each step when the host has queued it and the one before has ended.
  const HostCosts& costs = device().host;
  double host = 0;
  double gpu = 0;
  std::set<const void*> streams;
  for (const Step& step : std::span(steps_).subspan(begin, end - begin)) {
    if (!step.follows_in_graph) host += costs.call;
    gpu = std::max(gpu + (step.follows_in_graph ? costs.graph_gap : costs.stream_gap), host);
    gpu += step.launch ? durations.at(*step.launch) : step.microseconds;
    if (std::isnan(gpu)) return gpu;
    if (step.launch) streams.insert(step.stream);
  }
  if (streams.size() > 1) tell_once("Events add up the kernels of all streams, as if none of them overlapped.");
  return gpu + costs.between_events;
}

}  // namespace smsp::record
