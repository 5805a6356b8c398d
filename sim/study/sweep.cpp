#include "study/sweep.hpp"

#include <fmt/core.h>

#include <atomic>
#include <mutex>

#include "grid/parallel.hpp"
#include "study/examine.hpp"
#include "study/values.hpp"
#include "study/wording.hpp"

namespace smsp {
namespace {

constexpr std::size_t kMostPoints = 10'000;
constexpr double kNearBest = 0.97;

using Lists = std::vector<std::vector<std::string>>;

Lists read_lists(const SweepRequest& request, std::vector<std::string>& keys) {
  Lists lists;
  for (const auto& setting : request.base.settings) {
    const auto [key, list] = split_assignment("--set", setting, "KEY=V1,V2,...");
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) {
      throw InputError(fmt::format("--set: {0} is given twice; write its values as {0}=V1,V2", key));
    }
    if (key == Sweep::kWarpsKey) throw InputError("--set: warps are not part of the architecture; use --warps");
    keys.push_back(key);
    lists.push_back(expand_list("--set", list));
  }
  if (!request.warps.empty()) {
    keys.emplace_back(Sweep::kWarpsKey);
    auto& counts = lists.emplace_back();
    for (const int warps : request.warps) counts.push_back(std::to_string(warps));
  }
  if (lists.empty()) throw InputError("there is nothing to sweep; give --warps 1..16 or --set KEY=V1,V2");
  return lists;
}

/// Every combination, with the last list changing fastest.
std::vector<SweepPoint> crossed(const Lists& lists) {
  std::vector<SweepPoint> points(1);
  for (const auto& list : lists) {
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

Request request_at(const SweepRequest& request, const Sweep& sweep, const SweepPoint& point) {
  Request at = request.base;
  for (std::size_t key = 0; key < at.settings.size(); ++key)
    at.settings[key] = sweep.keys[key] + "=" + point.values[key];
  if (!request.warps.empty()) at.kernels[request.file].warps = std::stoi(point.values.back());
  return at;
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

void add_curves(Sweep& sweep, const Lists& lists) {
  sweep.curve_key = lists.size() - 1;
  while (sweep.curve_key > 0 && lists[sweep.curve_key].size() == 1) --sweep.curve_key;
  const std::size_t size = lists[sweep.curve_key].size();
  for (std::size_t first = 0; first < sweep.points.size(); first += size) {
    std::vector<std::string> others;
    for (std::size_t key = 0; key < sweep.curve_key; ++key) {
      if (lists[key].size() > 1) others.push_back(sweep.keys[key] + "=" + sweep.points[first].values[key]);
    }
    judge(sweep.curves.emplace_back(Curve{joined(others, ", "), first, size}), sweep);
  }
}

}  // namespace

Sweep sweep(const SweepRequest& request, const Progress& progress) {
  Sweep found;
  const Lists lists = read_lists(request, found.keys);
  found.points = crossed(lists);
  const Sources sources = read_sources(request.base);

  // This pass also refuses a bad value before any time is spent on the good ones.
  std::atomic<bool> derive_anew = false;
  for_each_index(found.points.size(), [&](std::size_t index) {
    if (settings_change_control(sources, request_at(request, found, found.points[index]))) derive_anew = true;
  });

  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(found.points.size(), [&](std::size_t index) {
    Request at = request_at(request, found, found.points[index]);
    at.derive_control |= derive_anew;
    Result& result = found.points[index].result = examine(sources, at);
    if (derive_anew) remark(result, kControlDerivedForSettings);
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done, found.points.size());
  });

  for (const SweepPoint& point : found.points) append_new(found.assumptions, point.result.assumptions);
  add_curves(found, lists);
  return found;
}

}  // namespace smsp
