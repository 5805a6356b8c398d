#include "study/commands/program_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "study/scenario/overlap.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// Of the time of all kernels: what a kernel's finding must save.
constexpr double kLeastSavingOfKernel = 0.01;
/// Of the span: what a change to the program's calls must save.
constexpr double kLeastSavingOfCalls = 0.05;
constexpr std::size_t kMostFindingsOfKernels = 10;
/// Its start and the gap before it are a good part of a launch that is shorter than this.
constexpr double kTinyMicroseconds = 5;
constexpr std::size_t kManyLaunches = 8;

/// The same work, done so many times as fast.
Load faster(const Load& load, double speedup) {
  grid::Workload workload = *load;
  for (double* time : {&workload.microseconds, &workload.setup, &workload.dispatch_interval, &workload.handover,
                       &workload.retry.least, &workload.retry.each, &workload.retry.queued}) {
    *time /= speedup;
  }
  for (grid::LikeClusters& run : workload.runs) {
    for (double* time : {&run.alone, &run.busy, &run.timed_wait, &run.drain}) *time /= speedup;
    for (double& time : run.holds) time /= speedup;
  }
  return std::make_shared<const grid::Workload>(std::move(workload));
}

Load without_setup(const Load& load) {
  grid::Workload workload = *load;
  workload.microseconds -= std::exchange(workload.setup, 0);
  return std::make_shared<const grid::Workload>(std::move(workload));
}

bool uses_link(const grid::Operation& operation) { return operation.workload && operation.workload->cluster_size == 0; }

bool is_tiny(const grid::Operation& operation) {
  return operation.workload && !uses_link(operation) && operation.workload->microseconds < kTinyMicroseconds;
}

const Finding* finding_of_kind(const CaptureResult::Row& launch, const std::string& kind) {
  const std::vector<Finding>& findings = std::get<Result>(launch.outcome).findings;
  const auto found = std::ranges::find(findings, kind, &Finding::kind);
  return found == findings.end() ? nullptr : &*found;
}

/// One operation of a device's queue, which a what-if may change.
struct Queued {
  grid::Operation& operation;
  const Entry& entry;
  const CaptureResult::Device& device;  ///< with the unchanged queue
  const Arch& arch;
};

class ProgramDiagnosis {
 public:
  ProgramDiagnosis(const CaptureResult& capture, std::span<const Arch> archs) : capture_(capture), archs_(archs) {}

  std::vector<ProgramFinding> conclude() && {
    add_findings_of_kernels();
    check_tiny_launches();
    check_host();
    check_waits_of_host();
    check_pageable_copies();
    check_overlap_of_copies();
    std::ranges::stable_sort(findings_, std::greater<>(), &ProgramFinding::saved_microseconds);
    return std::move(findings_);
  }

 private:
  /// `change` sees the operations of each device in order.
  [[nodiscard]] double span_with(const std::function<void(const Queued&)>& change) const {
    double span = 0;
    for (std::size_t index = 0; index < archs_.size(); ++index) {
      const CaptureResult::Device& device = capture_.devices[index];
      std::vector<grid::Operation> operations = device.operations;
      for (std::size_t place = 0; place < operations.size(); ++place) {
        change({operations[place], device.entries[place], device, archs_[index]});
      }
      for (const grid::Interval& interval : grid::run_queue(operations, archs_[index])) {
        span = std::max(span, interval.end);
      }
    }
    return span;
  }

  /// One for each kind of finding in each kernel, with what it saves if no launch overlaps another.
  [[nodiscard]] std::vector<ProgramFinding> candidates_of_kernels() const {
    std::vector<ProgramFinding> candidates;
    for (std::size_t kernel = 0; kernel < capture_.kernels.size(); ++kernel) {
      std::map<std::string, std::pair<ProgramFinding, double>> by_kind;  // with its largest saving in one launch
      for (const std::size_t launch : capture_.kernels[kernel].launches) {
        const auto& result = std::get<Result>(capture_.launches[launch].outcome);
        for (const Finding& finding : result.findings) {
          auto& [sum, largest] = by_kind[finding.kind];
          const double saved = result.microseconds * (1 - 1 / finding.speedup);
          if (saved > largest) sum = {finding, sum.saved_microseconds, kernel, launch};
          largest = std::max(largest, saved);
          sum.saved_microseconds += saved;
        }
      }
      for (auto& [kind, found] : by_kind) candidates.push_back(std::move(found.first));
    }
    return candidates;
  }

  [[nodiscard]] double span_with_fix(const ProgramFinding& candidate) const {
    const std::vector<std::size_t>& launches = capture_.kernels[candidate.kernel.value_or(0)].launches;
    std::map<Load, Load> fixed;  // repeats share their load
    return span_with([&](const Queued& queued) {
      if (queued.entry.kind != Entry::Kind::launch || !std::ranges::binary_search(launches, queued.entry.index)) return;
      const Finding* finding = finding_of_kind(capture_.launches[queued.entry.index], candidate.finding.kind);
      if (finding == nullptr) return;
      Load& load = fixed[queued.operation.workload];
      if (!load) load = faster(queued.operation.workload, finding->speedup);
      queued.operation.workload = load;
    });
  }

  void add_findings_of_kernels() {
    const auto saves_little = [&](const ProgramFinding& each) {
      return each.saved_microseconds <= kLeastSavingOfKernel * capture_.microseconds;
    };
    findings_ = candidates_of_kernels();
    std::erase_if(findings_, saves_little);
    std::ranges::stable_sort(findings_, std::greater<>(), &ProgramFinding::saved_microseconds);
    findings_.resize(std::min(findings_.size(), kMostFindingsOfKernels));
    for_each_index(findings_.size(), [&](std::size_t index) {
      const double span = span_with_fix(findings_[index]);
      findings_[index].saved_microseconds = capture_.span_microseconds - span;
      findings_[index].finding.speedup = ratio(capture_.span_microseconds, span);
    });
    std::erase_if(findings_, saves_little);
  }

  void add_if_notable(Finding finding, double span_before, double span_after) {
    if (span_before - span_after < kLeastSavingOfCalls * span_before) return;
    finding.speedup = ratio(span_before, span_after);
    findings_.push_back({std::move(finding), span_before - span_after});
  }

  /// Fusing also spares loads and stores, which this leaves out.
  void check_tiny_launches() {
    std::size_t fused = 0;
    std::map<Load, Load> continued;
    const double span = span_with([&](const Queued& queued) {
      grid::Operation& operation = queued.operation;
      if (!is_tiny(operation) || operation.after.size() != 1 || !is_tiny(queued.device.operations[operation.after[0]]))
        return;
      Load& load = continued[operation.workload];
      if (!load) load = without_setup(operation.workload);
      operation.workload = load;
      operation.gap = 0;
      ++fused;
    });
    if (fused < kManyLaunches) return;
    add_if_notable({.kind = "tiny_launches",
                    .text = fmt::format("{} launches of under {} us each follow another such launch. The saving is "
                                        "their starts and the gaps between them.",
                                        grouped(fused), kTinyMicroseconds),
                    .cure = "Fuse them, as torch.compile does, or give one launch the work of many."},
                   capture_.span_microseconds, span);
  }

  /// The span takes the host to be far ahead, so here the what-if is the slower one.
  void check_host() {
    std::size_t calls = 0;
    double host_time = 0;
    const double span = span_with([&](const Queued& queued) {
      queued.operation.earliest = host_time;
      if (queued.entry.is_in_graph) return;
      host_time += uses_link(queued.operation) ? queued.arch.host.copy_call : queued.arch.host.call;
      ++calls;
    });
    if (calls < kManyLaunches) return;
    add_if_notable(
        {.kind = "slow_host",
         .text = fmt::format("The GPU has to wait for the host, which needs at least {} us for its {} calls. "
                             "That makes the span {} us.",
                             decimal(host_time), grouped(calls), decimal(span)),
         .cure = "Record them in a CUDA graph, and launch that."},
        span, capture_.span_microseconds);
  }

  void check_waits_of_host() {
    std::size_t waits = 0;
    for (const CaptureResult::Device& device : capture_.devices) {
      waits += std::ranges::count_if(
          device.operations, [](const grid::Operation& each) { return each.host && !each.host->waits.empty(); });
    }
    if (waits == 0) return;
    add_if_notable(
        {.kind = "host_waits",
         .text = fmt::format("The host waits for the GPU at {}, after which the GPU has to wait for the host. "
                             "The host's own times are estimates.",
                             counted(waits, "point")),
         .cure =
             "Read results later, or not at all. Copies to the host wait, and so do item() and nonzero() in PyTorch."},
        capture_.span_microseconds, span_with([](const Queued& queued) { queued.operation.host.reset(); }));
  }

  void check_pageable_copies() {
    using Side = MemoryTransfer::Side;
    const auto is_pageable = [](const MemoryTransfer& copy) {
      return copy.from == Side::pageable || copy.to == Side::pageable;
    };
    if (std::ranges::none_of(capture_.transfers, is_pageable)) return;
    const double span = span_with([&](const Queued& queued) {
      if (queued.entry.kind != Entry::Kind::transfer) return;
      MemoryTransfer copy = capture_.transfers[queued.entry.index];
      if (copy.from == Side::pageable) copy.from = Side::pinned;
      if (copy.to == Side::pageable) copy.to = Side::pinned;
      queued.operation.workload = load_of(copy, queued.arch);
    });
    add_if_notable(
        {.kind = "pageable_copies",
         .text = "Copies use pageable host memory, which the driver has to pass through a buffer of its own.",
         .cure = "Allocate that memory with cudaMallocHost, or with pin_memory in PyTorch."},
        capture_.span_microseconds, span);
  }

  /// At best the longer of the copies and the rest hides the other.
  void check_overlap_of_copies() {
    if (capture_.transfers.empty()) return;
    const auto span_of = [&](bool copies) {
      return span_with([&](const Queued& queued) {
        if (uses_link(queued.operation) == copies) return;
        queued.operation.workload = nullptr;
        queued.operation.gap = 0;
      });
    };
    const double copying = span_of(true);
    const double computing = span_of(false);
    add_if_notable({.kind = "serial_copies",
                    .text = fmt::format("Copies to and from the host take {} us and the other work {} us, and they "
                                        "wait for each other. The saving is for a full overlap.",
                                        decimal(copying), decimal(computing)),
                    .cure = "Copy the next piece of the data from pinned memory, in a stream of its own, while kernels "
                            "work on this one."},
                   capture_.span_microseconds, std::max(copying, computing));
  }

  const CaptureResult& capture_;
  std::span<const Arch> archs_;
  std::vector<ProgramFinding> findings_;
};

}  // namespace

std::vector<ProgramFinding> diagnose_program(const CaptureResult& capture, std::span<const Arch> archs) {
  if (capture.span_microseconds == 0) return {};
  const ActivityTimer timer(Activity::what_ifs);
  return ProgramDiagnosis(capture, archs).conclude();
}

}  // namespace smsp
