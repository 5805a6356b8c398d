// Simulations, comparisons and sweeps. Python gets the JSON of each, so that it has whatever the command line has.
#include <pybind11/stl.h>

#include "call.hpp"
#include "report/capture.hpp"
#include "report/comparison.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/simulation.hpp"
#include "report/sweep.hpp"
#include "report/text.hpp"
#include "smsp/simulate.hpp"
#include "study/options/typed_request.hpp"

namespace smsp::python {
namespace {

constexpr std::int64_t kPageCycles = 300;

struct Answer {
  std::string json;
  Document report;
  std::vector<Result> runs;  ///< those that it is made of, in the JSON's order
  std::function<std::string()> page;
};

template <class Found>
Answer answer_with_page(const Found& found) {
  return {.json = to_json(found), .report = report_of(found), .page = [found] { return to_html(found); }};
}

void add_runs(Answer& answer, const CaptureResult& capture) {
  for (const CaptureResult::Row& row : capture.launches) {
    const auto* result = std::get_if<Result>(&row.outcome);
    answer.runs.push_back(result != nullptr ? *result : Result{});
  }
}

Answer answer_to(const Request& request) {
  if (!asks_for_whole_capture(request)) {
    const Result result = simulate(request);
    return {to_json(result), report_of(result, request.listing)};
  }
  const CaptureResult capture = simulate_capture(request);
  Answer answer = answer_with_page(capture);
  add_runs(answer, capture);
  return answer;
}

Answer comparison_of(const CompareRequest& request) {
  if (!asks_for_whole_capture(request.before) || !asks_for_whole_capture(request.after)) {
    const Comparison comparison = compare(request);
    Answer answer = answer_with_page(comparison);
    answer.runs = {comparison.before, comparison.after};
    return answer;
  }
  const CaptureComparison comparison = compare_captures(request);
  Answer answer = answer_with_page(comparison);
  add_runs(answer, comparison.before);
  add_runs(answer, comparison.after);
  return answer;
}

Answer sweep_of(const SweepRequest& request) {
  const Sweep found = sweep(request);
  Answer answer{to_json(found), report_of(found)};
  for (const SweepPoint& point : found.points) answer.runs.push_back(point.result);
  return answer;
}

/// The page has every view, so it takes a run of its own.
std::string page_of(Request request, std::optional<std::size_t> launch) {
  if (launch) request.kernels.front().launch = launch;
  request.explain = request.overview = request.findings = true;
  request.timeline = Window{.cycles = kPageCycles};
  Result result = simulate(request);
  const Timeline timeline = *std::exchange(result.timeline, std::nullopt);
  return to_html(result, timeline);
}

}  // namespace

void bind_studies(py::module_& module) {
  py::class_<Answer>(module, "Answer")
      .def_readonly("json", &Answer::json)
      .def("text", [](const Answer& answer) { return to_str(to_text(answer.report)); })
      .def("page", [](const Answer& answer) { return to_str(answer.page()); })
      .def("text_of_run", [](const Answer& answer, std::size_t index) {
        return to_str(to_text(report_of(answer.runs.at(index), false)));
      });
  py::class_<Request>(module, "Request")
      .def(py::init(&request_of))
      .def("simulate", [](const Request& request) { return interruptibly([&] { return answer_to(request); }); })
      .def("compare",
           [](const Request& request, const Request& after) {
             return interruptibly([&] { return comparison_of({request, after}); });
           })
      .def("sweep",
           [](const Request& request, const std::vector<int>& warps, const std::vector<std::string>& blocks,
              const std::vector<std::string>& grids, const std::vector<std::uint32_t>& threads) {
             const LaunchLists launches{.blocks = blocks, .grids = grids, .threads = threads};
             return interruptibly([&] { return sweep_of({.base = request, .warps = warps, .launches = launches}); });
           })
      .def("page", [](const Request& request, std::optional<std::size_t> launch) {
        return to_str(interruptibly([&] { return page_of(request, launch); }));
      });
}

}  // namespace smsp::python
