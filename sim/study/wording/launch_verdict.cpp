#include "study/wording/launch_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "study/metrics/figures.hpp"
#include "study/metrics/waits.hpp"
#include "study/wording/terms.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr double kAtPeak = 0.8;
/// Refresh and the switches between reading and writing keep device memory about a tenth below its nominal rate.
constexpr double kDeviceMemoryAtPeak = 0.75;
constexpr double kNearPeak = 0.6;
constexpr double kNotableWaste = 1.1;
/// A wait that takes a smaller share of the warps' time is named, but gets no advice.
constexpr double kWaitWorthAdvice = 0.25;
/// Starting a launch and one trip to memory take about half of this.
constexpr double kShortMicroseconds = 4;

/// Returns advice on how to need less of a resource that is at its peak.
std::string_view relief_for(std::string_view resource) {
  static const std::map<std::string_view, std::string_view> reliefs = {
      {"device_memory", "moving fewer bytes: read each once, fuse kernels, or use narrower types"},
      {"l2", "fetching less from L2: larger tiles, or multicast"},
      {"l1", "loading less: stage tiles in shared memory, and reuse values in registers"},
      {"shared_memory", "reading it less: larger tiles for each thread or warp, with more reuse in registers"},
      {"issue", "running fewer instructions"},
      {"pipe.tensor", "running fewer MMAs, or using narrower types"},
  };
  const auto found = reliefs.find(resource);
  return found == reliefs.end() ? "giving that pipe less work" : found->second;
}

std::string name_largest_waste(const Result& result) {
  if (result.findings.empty() || result.findings.front().speedup < kNotableWaste) return "";
  const Finding& first = result.findings.front();
  return fmt::format(" The largest waste is {} ({:.2f}x).", finding_in_words(first.kind), first.speedup);
}

/// Two resources that are about as busy bind together, and relieving one alone gains little.
std::string name_close_second(const Result& result, const Throughput& busiest) {
  const auto unit_of = [](std::string_view resource) {
    if (resource == "l1" || resource == "shared_memory") return std::string_view("pipe.lsu");
    return resource.starts_with("pipe.fma") ? std::string_view("issue") : resource;
  };
  for (const auto& [resource, share] : result.throughput) {
    if (unit_of(resource) == unit_of(busiest.resource) || share < std::max(kNearPeak, 0.9 * busiest.share)) continue;
    return fmt::format(" Close behind is {}, at {}.", resource_in_words(resource), percent(share, 0));
  }
  return "";
}

/// Such waste has to be fixed before any other advice is worth following.
bool has_large_waste(const Result& result) {
  constexpr double kLargeWaste = 1.4;
  return !result.findings.empty() && result.findings.front().speedup >= kLargeWaste;
}

std::string verdict_at_peak(const Result& result, const Throughput& busiest) {
  const auto limit = fmt::format("Limited by {}, at {} of its peak.{}", resource_in_words(busiest.resource),
                                 percent(busiest.share, 0), name_close_second(result, busiest));
  const std::string waste = name_largest_waste(result);
  // Without its findings, nobody knows how much of the resource's work is waste.
  const bool waste_was_sought = !result.waits.empty();
  if (has_large_waste(result) || !waste_was_sought) return limit + waste;
  if (!waste.empty()) return limit + waste + fmt::format(" Beyond that it takes {}.", relief_for(busiest.resource));
  return limit + fmt::format(" Tuning can gain at most {}; beyond that it takes {}.",
                             percent(std::max(1 / busiest.share - 1, 0.01), 0), relief_for(busiest.resource));
}

/// A wait for a busy tensor pipe is that pipe's work, so the longest other wait tells why it is not busier.
const WaitShare* most_relevant_wait(const Result& result) {
  const bool multiplies = share_of(result, "pipe.tensor") >= kNearPeak / 2;
  const auto is_work = [&](std::string_view cause) {
    return cause == "issue" || (multiplies && is_one_of(cause, {"wgmma", "math_pipe", "dependency"}));
  };
  const auto found = std::ranges::find_if_not(result.waits, is_work, &WaitShare::cause);
  return found == result.waits.end() ? nullptr : &*found;
}

std::string describe_resident_warps(const Result& result) {
  const Residency room = result.kernels.front().occupancy.value_or(Residency{});
  const auto blocks = std::min<std::uint64_t>(room.blocks, room.blocks_at_once);
  const std::uint64_t warps = blocks * room.warps_at_once / std::max(room.blocks_at_once, 1);
  if (std::cmp_less(blocks, room.blocks_at_once)) {
    return fmt::format("and the grid gives an SM only {} to hide it", counted(warps, "warp"));
  }
  if (room.blocks_at_once == 1 && room.blocks > 2) {
    return "and an SM holds one block, whose start and end nothing overlaps unless blocks are persistent";
  }
  if (room.limiter == "warps") return fmt::format("although the SM is full, with {}", counted(warps, "warp"));
  return fmt::format("with {} on an SM to hide it (limited by {})", counted(warps, "warp"), room.limiter);
}

std::string describe_waits(const Result& result, bool with_remedy) {
  const WaitShare* wait = most_relevant_wait(result);
  if (wait == nullptr) return "";
  if (wait->share < kWaitWorthAdvice / 2 && share_of(result, "pipe.tensor") >= kNearPeak / 2) {
    return " Warps hardly wait for memory or for each other. Their MMAs and their other arithmetic alternate, so more "
           "overlap of the two would help.";
  }
  const WaitWording& wording = *std::ranges::find(kWaits, wait->cause, &WaitWording::name);
  const auto text = fmt::format(" Warps spend {} of their time {}, {}.", percent(wait->share, 0), wording.words,
                                describe_resident_warps(result));
  return with_remedy && wait->share >= kWaitWorthAdvice && !wording.remedy.empty()
             ? fmt::format("{} {}", text, wording.remedy)
             : text;
}

}  // namespace

std::string limit_of_launch(const Result& result) {
  const GpuResult gpu = result.gpu.value_or(GpuResult{});
  const Throughput busiest = busiest_resource(result);
  std::string name = resource_in_words(busiest.resource);
  if (name.starts_with("the ")) name.erase(0, name.find(' ') + 1);
  if (busiest.share >= kNearPeak) return fmt::format("{}, {}", name, percent(busiest.share, 0));
  if (result.microseconds < kShortMicroseconds) return "too short";
  if (gpu.busy_sms < kNearPeak * gpu.sms) return fmt::format("only {} busy", counted(gpu.busy_sms, "SM"));
  const StallCount* leading = leading_stall(result.stalls);
  return leading != nullptr ? fmt::format("stalls: {}", leading->reason) : "too few warps";
}

std::string verdict_of_launch(const Result& result) {
  const GpuResult gpu = result.gpu.value_or(GpuResult{});
  const Throughput busiest = busiest_resource(result);
  const std::string name = resource_in_words(busiest.resource);
  if (busiest.share >= (busiest.resource == "device_memory" ? kDeviceMemoryAtPeak : kAtPeak)) {
    return verdict_at_peak(result, busiest);
  }
  const std::string waste = name_largest_waste(result);
  if (result.microseconds < kShortMicroseconds && waste.empty()) {
    return "Too short to come near any peak: starting the launch and waiting for its first loads take most of the "
           "time. Only more work in each launch, as from fusing kernels, would help.";
  }
  const auto idle = std::ranges::find(result.findings, "idle_sms", &Finding::kind);
  if (idle != result.findings.end()) {
    const auto lead = fmt::format("Only {} of the {} SMs have work.", gpu.busy_sms, gpu.sms);
    const double on_busy_sms = std::min(busiest.share * gpu.sms / gpu.busy_sms, 1.0);
    const auto other_waste = idle == result.findings.begin() ? "" : waste;
    if (is_chip_wide(busiest.resource) || on_busy_sms < kNearPeak) {
      return lead + describe_waits(result, false) + other_waste;
    }
    return lead + fmt::format(" On those, {} is at {} of its peak.", name, percent(on_busy_sms, 0)) + other_waste;
  }
  const auto lead =
      busiest.share >= kNearPeak
          ? fmt::format("Nearest its peak is {}, at {}.", name, percent(busiest.share, 0))
          : fmt::format("Far from every peak: the busiest is {}, at {}.", name, percent(busiest.share, 0));
  return lead + name_close_second(result, busiest) + describe_waits(result, !has_large_waste(result)) + waste;
}

}  // namespace smsp
