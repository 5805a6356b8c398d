#include "study/commands/sweep.hpp"

#include <fmt/core.h>

#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

#include "study/commands/examine.hpp"
#include "study/metrics/figures.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kMostPoints = 10'000;
constexpr double kNearBest = 0.97;
/// Of several points that differ by less than a report shows, the first is the peak.
constexpr double kAsGoodAsBest = 0.995;

std::vector<SweepPoint> points_of(const std::vector<SweepAxis>& axes) {
  std::size_t count = 1;
  for (const SweepAxis& axis : axes) {
    count *= axis.labels.size();
    if (count > kMostPoints) throw InputError(fmt::format("a sweep has at most {} points", grouped(kMostPoints)));
  }
  std::vector<SweepPoint> points(count);
  for (std::size_t point = 0; point < count; ++point) {
    const std::vector<std::size_t> values = values_at(axes, point);
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      points[point].values.push_back(axes[axis].labels[values[axis]]);
  }
  return points;
}

void judge_by_time(Curve& curve, const Sweep& sweep) {
  const std::span points(sweep.points.data() + curve.first, curve.size);
  const auto [best, worst] = std::ranges::minmax_element(points, {}, time_of_point);
  const std::string& key = sweep.keys[sweep.curve_key];
  if (points.size() == 1) {
    curve.verdict = fmt::format("{}={} is the only one that ran", key, best->values[sweep.curve_key]);
    return;
  }
  const double spread = ratio(time_of_point(*worst), time_of_point(*best));
  curve.verdict = spread * kNearBest < 1 ? fmt::format("{} changes the time by {} at most", key, percent(spread - 1))
                                         : fmt::format("{}={} is the fastest, {:.2f} times as fast as the slowest", key,
                                                       best->values[sweep.curve_key], spread);
}

void judge(Curve& curve, const Sweep& sweep) {
  const std::span points(sweep.points.data() + curve.first, curve.size);
  const std::string& key = sweep.keys[sweep.curve_key];
  const bool over_warps = key == kWarpsKey;
  const auto where = [&](const SweepPoint& point) {
    const std::string& value = point.values[sweep.curve_key];
    return over_warps ? fmt::format("{} warp{} per sub-partition", value, value == "1" ? "" : "s") : key + "=" + value;
  };
  const auto [worst, best] = std::minmax_element(
      points.begin(), points.end(), [](const auto& a, const auto& b) { return a.result.ipc < b.result.ipc; });
  const auto near_best = [top = best->result.ipc](const SweepPoint& point) {
    return point.result.ipc >= kNearBest * top;
  };
  const auto knee = std::find_if(points.begin(), points.end(), near_best);
  const bool flat = knee + 1 != points.end() && std::all_of(knee, points.end(), near_best);
  if (flat) curve.flat_from = curve.first + (knee - points.begin());

  if (points.size() == 1) {
    curve.verdict = fmt::format("IPC {:.2f} with {}", best->result.ipc, where(*best));
  } else if (near_best(*worst)) {
    curve.verdict =
        fmt::format("IPC is flat throughout: {} changes it by {} at most", over_warps ? "the number of warps" : key,
                    percent(ratio(best->result.ipc, worst->result.ipc) - 1));
  } else if (flat) {
    curve.verdict = fmt::format("IPC flattens at {:.2f} from {} on", knee->result.ipc, where(*knee));
  } else if (over_warps && knee + 1 == points.end()) {
    curve.verdict = fmt::format("IPC is {:.2f} and still rising at {}", knee->result.ipc, where(*knee));
  } else {
    const auto first_best = std::ranges::find_if(
        points, [top = best->result.ipc](const SweepPoint& point) { return point.result.ipc >= kAsGoodAsBest * top; });
    curve.verdict = fmt::format("IPC peaks at {:.2f} with {}, {:.2f} times the lowest", best->result.ipc,
                                where(*first_best), ratio(best->result.ipc, worst->result.ipc));
  }
}

void add_curves(Sweep& sweep, const std::vector<SweepAxis>& axes) {
  sweep.curve_key = axes.size() - 1;
  while (sweep.curve_key > 0 && axes[sweep.curve_key].labels.size() == 1) --sweep.curve_key;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    std::vector<std::string> others;
    for (std::size_t key = 0; key < sweep.curve_key; ++key) {
      if (axes[key].labels.size() > 1) others.push_back(sweep.keys[key] + "=" + sweep.points[index].values[key]);
    }
    const std::string name = joined(others, ", ");
    if (sweep.curves.empty() || sweep.curves.back().name != name) sweep.curves.push_back({name, index});
    ++sweep.curves.back().size;
  }
  for (Curve& curve : sweep.curves) {
    judge(curve, sweep);
    if (sweep.by_time) judge_by_time(curve, sweep);
  }
}

void add_ranking(Sweep& sweep) {
  sweep.ranking.resize(sweep.points.size());
  std::iota(sweep.ranking.begin(), sweep.ranking.end(), 0);
  std::ranges::stable_sort(sweep.ranking, {}, [&](std::size_t index) {
    return sweep.by_time ? time_of_point(sweep.points[index]) : -sweep.points[index].result.ipc;
  });
}

/// A ranking is fair only among launches that do the same job, which a sweep cannot know.
void remark_on_work(Sweep& sweep) {
  constexpr double kOtherWork = 1.5;
  const auto instructions = [](const SweepPoint& point) { return point.result.gpu.value_or(GpuResult{}).instructions; };
  const auto [least, most] = std::ranges::minmax_element(sweep.points, {}, instructions);
  if (const double spread = ratio(instructions(*most), instructions(*least)); spread > kOtherWork) {
    sweep.assumptions.push_back(
        fmt::format("The points are taken to do the same work, although one runs {:.1f} times as many instructions as "
                    "another. --threads "
                    "keeps the number of threads while the block changes.",
                    spread));
  }
}

/// Each kernel is read once, whatever else varies.
std::map<std::optional<std::string>, Sources> read_each_kernel(const std::vector<Query>& queries) {
  std::map<std::optional<std::string>, Sources> sources;
  for (const Query& query : queries) {
    const std::optional<std::string>& kernel = query.kernels.front().kernel;
    if (!sources.contains(kernel)) sources.emplace(kernel, read_sources(query));
  }
  return sources;
}

/// One block too large for a kernel's registers is a result of the sweep. That no point runs is an error.
void drop_refused(Sweep& sweep, const std::vector<std::optional<InputError>>& faults) {
  std::vector<SweepPoint> ran;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    if (const std::optional<InputError>& fault = faults[index]) {
      if (std::ranges::all_of(faults, &std::optional<InputError>::has_value)) throw InputError(*fault);
      sweep.refusals.push_back(fmt::format("{}: {}", describe_point(sweep, sweep.points[index]), fault->what()));
    } else {
      ran.push_back(sweep.points[index]);
    }
  }
  sweep.points = std::move(ran);
}

}  // namespace

double time_of_point(const SweepPoint& point) {
  const Result& result = point.result;
  return result.gpu ? result.microseconds : steady_cycles(result).value_or(static_cast<double>(result.cycles));
}

std::string describe_point(const Sweep& sweep, const SweepPoint& point) {
  std::vector<std::string> parts;
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    const auto differs = [&](const SweepPoint& other) { return other.values[key] != point.values[key]; };
    if (sweep.points.size() == 1 || std::ranges::any_of(sweep.points, differs)) {
      parts.push_back(sweep.keys[key] + "=" + point.values[key]);
    }
  }
  return joined(parts, ", ");
}

Sweep sweep(const SweepQuery& query, const Progress& progress) {
  const std::vector<SweepAxis> axes = axes_of(query);
  Sweep found{.settings = query.lists.settings.size(), .points = points_of(axes)};
  for (const SweepAxis& axis : axes) found.keys.push_back(axis.key);
  const bool launches_differ = axes.size() > found.settings + (query.lists.warps.empty() ? 0 : 1);
  std::vector<Query> queries;
  queries.reserve(found.points.size());
  for (std::size_t point = 0; point < found.points.size(); ++point) queries.push_back(query_at(query, axes, point));
  const auto sources = read_each_kernel(queries);
  const auto sources_of = [&](const Query& at) -> const Sources& { return sources.at(at.kernels.front().kernel); };

  // This pass also refuses a bad setting before any time is spent on the good ones.
  std::atomic<bool> derive_anew = false;
  for_each_index(queries.size(), [&](std::size_t index) {
    if (settings_change_control(sources_of(queries[index]), queries[index])) derive_anew = true;
  });

  std::vector<std::optional<InputError>> faults(queries.size());
  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(queries.size(), [&](std::size_t index) {
    Query& at = queries[index];
    at.derive_control |= derive_anew;
    try {
      Result& result = found.points[index].result = examine(sources_of(at), at);
      if (derive_anew) remark(result, kControlDerivedForSettings);
    } catch (const InputError& error) {
      if (!launches_differ) throw;
      faults[index] = error;
    }
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done, queries.size());
  });
  drop_refused(found, faults);

  found.by_time = found.points.front().result.gpu || (launches_differ && query.lists.warps.size() <= 1);
  for (const SweepPoint& point : found.points) append_new(found.assumptions, point.result.assumptions);
  if (query.lists.blocks.size() > 1 || query.lists.grids.size() > 1) remark_on_work(found);
  add_curves(found, axes);
  add_ranking(found);
  return found;
}

}  // namespace smsp
