#include "study/commands/whole_capture.hpp"

#include <algorithm>
#include <mutex>

#include "study/commands/examine.hpp"
#include "study/scenario/launch_sequence.hpp"
#include "study/wording/guesses.hpp"
#include "support/parallel.hpp"

namespace smsp {
namespace {

/// Fills the rows of the launches on the sources' device.
CaptureResult::Device simulate_device(const Sources& sources, const Query& query, const Progress& progress,
                                      std::vector<CaptureResult::Row>& rows) {
  const Capture& capture = *sources.capture;
  const Scenario empty = scenario_with_no_kernel(sources, query);
  const std::size_t count = capture.launches.size();
  // Surveying the launches is about half of the work.
  const auto report = [&](std::size_t halves) {
    if (progress) progress((sources.device * count + halves / 2) / capture.devices.size(), count);
  };
  const LaunchSequence sequence(sources, empty.arch, query,
                                [&](std::size_t done, std::size_t /*all*/) { report(done); });

  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(count, [&](std::size_t index) {
    try {
      if (capture.launches[index].device == sources.device && sequence.first_alike(index) == index) {
        Scenario scenario = empty;
        scenario.subjects.push_back(sequence.subject(index, scenario.assumptions));
        rows[index].outcome = examine(scenario, query);
      }
    } catch (const exec::Deadlock& deadlock) {
      rows[index].outcome = InputError(describe_deadlock(deadlock));
    } catch (const InputError& error) {
      rows[index].outcome = error;
    }
    const std::scoped_lock lock(mutex);
    report(count + ++done);
  });
  CaptureResult::Device device{empty.arch.name};
  for (std::size_t index = 0; index < count; ++index) {
    const CapturedLaunch& captured = capture.launches[index];
    if (captured.device != sources.device) continue;
    rows[index] = {demangled(captured.kernel), rows[sequence.first_alike(index)].outcome, captured.device};
    if (auto* result = std::get_if<Result>(&rows[index].outcome)) {
      result->measured_microseconds = captured.measured_microseconds;
      device.microseconds += result->microseconds;
    }
  }
  return device;
}

}  // namespace

std::size_t CaptureResult::failures() const {
  return std::ranges::count_if(launches,
                               [](const Row& row) { return std::holds_alternative<InputError>(row.outcome); });
}

double CaptureResult::library_microseconds() const {
  double sum = 0;
  for (const LibraryCall& call : library_calls)
    sum += call.device == busiest ? call.measured_microseconds.value_or(0) : 0;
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
                      .launches_cut = capture.launches_cut,
                      .warnings = capture.warnings};
  for (std::size_t device = 0; device < capture.devices.size(); ++device) {
    found.devices.push_back(simulate_device(on_device(sources, device, query), query, progress, found.launches));
  }
  for (LibraryCall& call : found.library_calls) {
    call.name = demangled(call.name);
    found.devices[call.device].microseconds += call.measured_microseconds.value_or(0);
  }
  const auto busiest = std::ranges::max_element(found.devices, {}, &CaptureResult::Device::microseconds);
  found.busiest = busiest - found.devices.begin();
  found.arch = busiest->arch;
  found.microseconds = busiest->microseconds;
  return found;
}

}  // namespace smsp
