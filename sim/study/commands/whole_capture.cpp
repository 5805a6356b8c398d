#include "study/commands/whole_capture.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "exec/launch/deadlock.hpp"
#include "study/commands/examine.hpp"
#include "study/commands/program_findings.hpp"
#include "study/scenario/host_times.hpp"
#include "study/scenario/launch_sequence.hpp"
#include "study/scenario/overlap.hpp"
#include "study/wording/guesses.hpp"
#include "support/parallel.hpp"
#include "timing/estimates/estimate.hpp"

namespace smsp {
namespace {

/// More would make a page slow to open.
constexpr std::size_t kMostListedInstructions = 30'000;

std::vector<CaptureResult::Kernel> kernels_of(const std::vector<CaptureResult::Row>& launches) {
  const auto microseconds_of = [&](std::size_t index) {
    return std::get<Result>(launches[index].outcome).microseconds;
  };
  std::vector<CaptureResult::Kernel> kernels;
  std::map<std::string, std::size_t> places;
  for (std::size_t index = 0; index < launches.size(); ++index) {
    const auto* result = std::get_if<Result>(&launches[index].outcome);
    if (result == nullptr || !result->gpu) continue;
    const auto [place, is_new] = places.try_emplace(launches[index].kernel, kernels.size());
    if (is_new) kernels.push_back({.name = place->first, .longest = index});
    CaptureResult::Kernel& kernel = kernels[place->second];
    kernel.launches.push_back(index);
    kernel.microseconds += result->microseconds;
    if (result->microseconds > microseconds_of(kernel.longest)) kernel.longest = index;
  }
  std::ranges::stable_sort(kernels, std::greater<>(), &CaptureResult::Kernel::microseconds);
  return kernels;
}

void add_listings(LaunchSequence& sequence, const Scenario& empty, std::size_t device,
                  std::vector<CaptureResult::Row>& rows) {
  std::vector<std::pair<Result*, Scenario>> chosen;
  std::size_t instructions = 0;
  for (const CaptureResult::Kernel& kernel : kernels_of(rows)) {
    if (rows[kernel.longest].device != device || instructions > kMostListedInstructions) continue;
    auto& [result, scenario] = chosen.emplace_back(&std::get<Result>(rows[kernel.longest].outcome), empty);
    scenario.subjects.push_back(sequence.subject(kernel.longest, scenario.assumptions));
    instructions += scenario.subjects.front().kernel.program.instructions.size();
  }
  for_each_index(chosen.size(), [&](std::size_t index) {
    const auto& [result, scenario] = chosen[index];
    result->kernels = examine(scenario, {.listing = true, .findings = false}).kernels;
  });
}

template <class Step>
void keeping_fault(CaptureResult::Row& row, Step step) {
  try {
    step();
  } catch (const exec::Deadlock& deadlock) {
    row.outcome = InputError(describe_deadlock(deadlock));
  } catch (const InputError& error) {
    row.outcome = error;
  }
}

/// Simulates the next of the launches that are like no earlier one, on all cores.
void simulate_some(LaunchSequence& sequence, const Scenario& empty, const Query& query,
                   std::vector<CaptureResult::Row>& rows, std::vector<Load>& loads) {
  std::vector<std::pair<std::size_t, Scenario>> ready;
  for (const std::size_t index : sequence.run_some()) {
    keeping_fault(rows[index], [&] {
      Scenario scenario = empty;
      scenario.subjects.push_back(sequence.subject(index, scenario.assumptions));
      ready.emplace_back(index, std::move(scenario));
    });
  }
  for_each_index(ready.size(), [&](std::size_t place) {
    const std::size_t index = ready[place].first;
    keeping_fault(rows[index], [&] {
      Examination examined = examine_for_queue(ready[place].second, query);
      rows[index].outcome = std::move(examined.result);
      loads[index] = examined.workload;
    });
  });
}

/// Fills the rows and the loads of the launches on the sources' device.
CaptureResult::Device simulate_device(const Sources& sources, const Query& query, const Progress& progress,
                                      std::vector<CaptureResult::Row>& rows, std::vector<Load>& loads) {
  const Capture& capture = *sources.capture;
  const Scenario empty = scenario_with_no_kernel(sources, query);
  const std::size_t count = capture.launches.size();
  LaunchSequence sequence(sources, empty.arch, query);
  Query unlisted = query;
  unlisted.listing = false;
  while (sequence.progress().first < sequence.progress().second) {
    simulate_some(sequence, empty, unlisted, rows, loads);
    release_freed_memory();
    const auto [done, steps] = sequence.progress();
    if (progress) progress((sources.device * count + done * count / steps) / capture.devices.size(), count);
  }
  CaptureResult::Device device{empty.arch.name};
  for (std::size_t index = 0; index < count; ++index) {
    const CapturedLaunch& captured = capture.launches[index];
    if (captured.device != sources.device) continue;
    if (captured.fault) rows[index].outcome = *captured.fault;
    rows[index] = {demangled(captured.kernel), rows[sequence.first_alike(index)].outcome, captured.device};
    loads[index] = loads[sequence.first_alike(index)];
    if (auto* result = std::get_if<Result>(&rows[index].outcome)) {
      result->measured_microseconds = captured.measured_microseconds;
      device.microseconds += result->microseconds;
    }
  }
  if (query.listing) add_listings(sequence, empty, sources.device, rows);
  return device;
}

std::size_t device_of(const Entry& entry, const Capture& capture) {
  if (entry.kind == Entry::Kind::launch) return capture.launches[entry.index].device;
  return entry.kind == Entry::Kind::transfer ? capture.transfers[entry.index].device
                                             : capture.library_calls[entry.index].device;
}

void estimate_again(std::vector<LibraryCall>& calls, std::size_t device, const Arch& arch) {
  for (LibraryCall& call : calls) {
    if (call.device == device && call.model)
      call.estimated_microseconds = estimates::duration_microseconds(*call.model, arch);
  }
}

Load load_of(const Entry& entry, const CaptureResult& found, const Arch& arch, std::span<const Load> of_launches) {
  if (entry.kind == Entry::Kind::transfer) return load_of(found.transfers[entry.index], arch);
  if (entry.kind == Entry::Kind::library_call) return load_of(found.library_calls[entry.index], arch);
  return of_launches[entry.index];
}

/// Of the last of the devices. Each is simulated by itself, so a wait for another counts as finished.
void place_in_time(const Capture& capture, const Arch& arch, std::span<const Load> of_launches, CaptureResult& found) {
  CaptureResult::Device& device = found.devices.back();
  std::map<std::size_t, std::size_t> places;  // by entry
  const auto places_of = [&](const std::vector<std::size_t>& entries) {
    std::vector<std::size_t> own;
    for (const std::size_t entry : entries) {
      if (places.contains(entry)) own.push_back(places[entry]);
    }
    return own;
  };
  const HostTimes host(capture.entries);
  for (std::size_t index = 0; index < capture.entries.size(); ++index) {
    const Entry& entry = capture.entries[index];
    if (device_of(entry, capture) != found.devices.size() - 1) continue;
    places[index] = device.entries.size();
    device.entries.push_back(entry);
    const std::vector<std::size_t> after = places_of(entry.after);
    const Load before = after.empty() ? nullptr : device.operations[std::ranges::max(after)].workload;
    device.operations.push_back(
        {.workload = load_of(entry, found, arch, of_launches),
         .gap = entry.is_in_graph ? arch.host.traced_graph_gap : traced_gap_after(before, arch)});
    device.operations.back().after = after;
    if (entry.host_microseconds) {
      device.operations.back().host = {
          host.undisturbed(entry, *entry.host_microseconds), places_of(entry.host_waits),
          arch.host.round_trip + host.undisturbed(entry, entry.microseconds_since_host_waits)};
    }
    if (entry.is_programmatic) let_last_overlap(device.operations);
  }
  device.intervals = grid::run_queue(device.operations, arch);
  for (std::size_t place = 0; place < device.entries.size(); ++place) {
    const Entry& entry = device.entries[place];
    if (entry.kind == Entry::Kind::launch)
      found.launches[entry.index].start_microseconds = device.intervals[place].start;
    found.span_microseconds = std::max(found.span_microseconds, device.intervals[place].end);
  }
}

}  // namespace

std::size_t CaptureResult::failures() const {
  return std::ranges::count_if(launches,
                               [](const Row& row) { return std::holds_alternative<InputError>(row.outcome); });
}

double CaptureResult::library_microseconds() const {
  double sum = 0;
  for (const LibraryCall& call : library_calls) sum += call.device == busiest ? call.microseconds().value_or(0) : 0;
  return sum;
}

double CaptureResult::microseconds_of_all_devices() const {
  double sum = 0;
  for (const Device& device : devices) sum += device.microseconds;
  return sum;
}

bool asks_for_whole_capture(const Query& query) {
  const KernelQuery& first = query.kernels.front();
  return query.kernels.size() == 1 && names_capture(first) && !first.launch && !first.kernel && !query.listing &&
         !query.explain && !query.timeline;
}

CaptureResult simulate_capture(const Query& query, const Progress& progress) {
  const Sources sources = read_sources(query);
  const Capture& capture = *sources.capture;
  CaptureResult found{.file = capture.file,
                      .settings = query.settings_as_text(),
                      .launches = std::vector<CaptureResult::Row>(capture.launches.size()),
                      .library_calls = capture.library_calls,
                      .transfers = capture.transfers,
                      .launches_cut = capture.launches_cut,
                      .warnings = capture.warnings};
  std::vector<Load> loads(capture.launches.size());
  std::vector<Arch> archs;
  for (std::size_t device = 0; device < capture.devices.size(); ++device) {
    const Sources own = on_device(sources, device, query);
    found.devices.push_back(simulate_device(own, query, progress, found.launches, loads));
    const Arch& arch = archs.emplace_back(arch_for(own, query.settings));
    estimate_again(found.library_calls, device, arch);
    place_in_time(capture, arch, loads, found);
  }
  found.kernels = kernels_of(found.launches);
  for (LibraryCall& call : found.library_calls) {
    call.name = demangled(call.name);
    found.devices[call.device].microseconds += call.microseconds().value_or(0);
  }
  const auto busiest = std::ranges::max_element(found.devices, {}, &CaptureResult::Device::microseconds);
  found.busiest = busiest - found.devices.begin();
  found.arch = busiest->arch;
  found.microseconds = busiest->microseconds;
  if (query.findings) found.findings = diagnose_program(found, archs);
  return found;
}

}  // namespace smsp
