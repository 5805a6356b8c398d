#include "study/commands/sweep.hpp"

#include <fmt/core.h>

#include <atomic>
#include <map>
#include <mutex>
#include <numeric>

#include "study/commands/examine.hpp"
#include "study/metrics/figures.hpp"
#include "study/options/values.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kMostPoints = 10'000;
constexpr double kNearBest = 0.97;

std::vector<SweepAxis> axes_of(const SweepRequest& request) {
  std::vector<SweepAxis> axes;
  for (const auto& setting : request.base.settings) {
    const auto [key, list] = split_assignment("--set", setting, "KEY=V1,V2,...");
    if (std::ranges::count(axes, key, &SweepAxis::key) > 0) {
      throw InputError(fmt::format("--set: {0} is given twice; write its values as {0}=V1,V2", key));
    }
    if (key == Sweep::kWarpsKey) throw InputError("--set: warps are not part of the architecture; use --warps");
    axes.push_back(
        {key, expand_list("--set", list), [index = axes.size(), name = key](Request& at, const std::string& value) {
           at.settings[index] = fmt::format("{}={}", name, value);
         }});
  }
  std::ranges::move(axes_of_launch(request.base, request.launches), std::back_inserter(axes));
  if (!request.warps.empty()) {
    SweepAxis& axis = axes.emplace_back(
        SweepAxis{std::string(Sweep::kWarpsKey), {}, [file = request.file](Request& at, const std::string& value) {
                    at.kernels[file].warps = std::stoi(value);
                  }});
    for (const int warps : request.warps) axis.values.push_back(std::to_string(warps));
  }
  if (axes.empty()) {
    throw InputError(
        "there is nothing to sweep; give --warps 1..16, --block 128/256, --each-kernel or --set KEY=V1,V2");
  }
  return axes;
}

/// Every combination, with the last list changing fastest.
std::vector<SweepPoint> crossed(const std::vector<SweepAxis>& axes) {
  std::vector<SweepPoint> points(1);
  for (const SweepAxis& axis : axes) {
    const std::vector<std::string>& list = axis.values;
    if (points.size() * list.size() > kMostPoints) {
      throw InputError(fmt::format("a sweep has at most {} points", grouped(kMostPoints)));
    }
    std::vector<SweepPoint> longer;
    for (const SweepPoint& point : points) {
      for (const auto& value : list) longer.emplace_back(point).values.push_back(value);
    }
    points = std::move(longer);
  }
  return points;
}

Request request_at(const SweepRequest& request, const std::vector<SweepAxis>& axes, const SweepPoint& point) {
  Request at = request.base;
  for (std::size_t key = 0; key < axes.size(); ++key) axes[key].apply(at, point.values[key]);
  cover_threads(at.kernels.front(), request.launches.threads);
  return at;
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
  const bool over_warps = key == Sweep::kWarpsKey;
  const auto where = [&](const SweepPoint& point) {
    const std::string& value = point.values[sweep.curve_key];
    return over_warps ? counted(std::stoi(value), "warp") + " per sub-partition" : key + "=" + value;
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
    curve.verdict = fmt::format("IPC peaks at {:.2f} with {}, {:.2f} times the lowest", best->result.ipc, where(*best),
                                ratio(best->result.ipc, worst->result.ipc));
  }
}

void add_curves(Sweep& sweep, const std::vector<SweepAxis>& axes) {
  sweep.curve_key = axes.size() - 1;
  while (sweep.curve_key > 0 && axes[sweep.curve_key].values.size() == 1) --sweep.curve_key;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    std::vector<std::string> others;
    for (std::size_t key = 0; key < sweep.curve_key; ++key) {
      if (axes[key].values.size() > 1) others.push_back(sweep.keys[key] + "=" + sweep.points[index].values[key]);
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
std::map<std::optional<std::string>, Sources> read_each_kernel(const std::vector<Request>& requests) {
  std::map<std::optional<std::string>, Sources> sources;
  for (const Request& request : requests) {
    const std::optional<std::string>& kernel = request.kernels.front().kernel;
    if (!sources.contains(kernel)) sources.emplace(kernel, read_sources(request));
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

Sweep sweep(const SweepRequest& request, const Progress& progress) {
  const std::vector<SweepAxis> axes = axes_of(request);
  Sweep found{.settings = request.base.settings.size(), .points = crossed(axes)};
  for (const SweepAxis& axis : axes) found.keys.push_back(axis.key);
  const bool launches_differ = axes.size() > found.settings + (request.warps.empty() ? 0 : 1);
  std::vector<Request> requests;
  requests.reserve(found.points.size());
  for (const SweepPoint& point : found.points) requests.push_back(request_at(request, axes, point));
  const auto sources = read_each_kernel(requests);
  const auto sources_of = [&](const Request& at) -> const Sources& { return sources.at(at.kernels.front().kernel); };

  // This pass also refuses a bad value before any time is spent on the good ones.
  std::atomic<bool> derive_anew = false;
  for_each_index(requests.size(), [&](std::size_t index) {
    if (!requests[index].kernels.front().block.empty()) launch_of(requests[index].kernels.front());
    if (settings_change_control(sources_of(requests[index]), requests[index])) derive_anew = true;
  });

  std::vector<std::optional<InputError>> faults(requests.size());
  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(requests.size(), [&](std::size_t index) {
    Request& at = requests[index];
    at.derive_control |= derive_anew;
    try {
      Result& result = found.points[index].result = examine(sources_of(at), at);
      if (derive_anew) remark(result, kControlDerivedForSettings);
    } catch (const InputError& error) {
      if (!launches_differ) throw;
      faults[index] = error;
    }
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done, requests.size());
  });
  drop_refused(found, faults);

  found.by_time = found.points.front().result.gpu || (launches_differ && request.warps.size() <= 1);
  for (const SweepPoint& point : found.points) append_new(found.assumptions, point.result.assumptions);
  if (request.launches.blocks.size() > 1 || request.launches.grids.size() > 1) remark_on_work(found);
  add_curves(found, axes);
  add_ranking(found);
  return found;
}

}  // namespace smsp
