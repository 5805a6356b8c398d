#include "study/commands/whole_capture.hpp"

#include <mutex>

#include "study/commands/examine.hpp"
#include "study/scenario/launch_sequence.hpp"
#include "support/parallel.hpp"

namespace smsp {

std::size_t CaptureResult::failures() const {
  return std::ranges::count_if(launches,
                               [](const Row& row) { return std::holds_alternative<InputError>(row.outcome); });
}

double CaptureResult::library_microseconds() const {
  double sum = 0;
  for (const LibraryCall& call : library_calls) sum += call.measured_microseconds.value_or(0);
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
  const Scenario empty = scenario_with_no_kernel(sources, query);
  const std::size_t count = capture.launches.size();
  // Surveying the launches is about half of the work.
  const auto report = [&](std::size_t halves) {
    if (progress) progress(halves / 2, count);
  };
  const LaunchSequence sequence(sources, empty.arch, query,
                                [&](std::size_t done, std::size_t /*all*/) { report(done); });

  CaptureResult found{capture.file, empty.arch.name, query.settings_as_text(), std::vector<CaptureResult::Row>(count)};
  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(count, [&](std::size_t index) {
    try {
      if (sequence.first_alike(index) == index) {
        Scenario scenario = empty;
        scenario.subjects.push_back(sequence.subject(index, scenario.assumptions));
        found.launches[index].outcome = examine(scenario, query);
      }
    } catch (const InputError& error) {
      found.launches[index].outcome = error;
    }
    const std::scoped_lock lock(mutex);
    report(count + ++done);
  });
  for (std::size_t index = 0; index < count; ++index) {
    CaptureResult::Row& row = found.launches[index];
    row = {demangled(capture.launches[index].kernel), found.launches[sequence.first_alike(index)].outcome};
    if (auto* result = std::get_if<Result>(&row.outcome)) {
      result->measured_microseconds = capture.launches[index].measured_microseconds;
      found.microseconds += result->microseconds;
    }
  }
  found.library_calls = capture.library_calls;
  for (LibraryCall& call : found.library_calls) call.name = demangled(call.name);
  found.microseconds += found.library_microseconds();
  return found;
}

}  // namespace smsp
