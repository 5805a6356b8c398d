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
#include "study/typed_request.hpp"

namespace smsp::python {
namespace {

constexpr std::int64_t kPageCycles = 300;

struct Answer {
  std::string json;
  Document report;
  std::vector<Result> runs;  ///< those that it is made of, in the JSON's order
};

Answer answer_to(const Request& request) {
  if (!asks_for_whole_capture(request)) {
    const Result result = simulate(request);
    return {to_json(result), report_of(result, request.listing)};
  }
  const CaptureResult capture = simulate_capture(request);
  Answer answer{to_json(capture), report_of(capture)};
  for (const CaptureResult::Row& row : capture.launches) {
    const auto* result = std::get_if<Result>(&row.outcome);
    answer.runs.push_back(result != nullptr ? *result : Result{});
  }
  return answer;
}

Answer comparison_of(Request request, const LoadedKernel& after) {
  if (after.launch && after.launch != request.kernels.front().launch) {
    throw InputError({after.file}, "two captures are compared at the same launch; pick it with --launch");
  }
  Request second = request;
  second.kernels.front().file = add_loaded(second, after);
  const Comparison comparison = compare({std::move(request), std::move(second)});
  return {to_json(comparison), report_of(comparison), {comparison.before, comparison.after}};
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
  request.explain = request.overview = true;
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
      .def("text_of_run", [](const Answer& answer, std::size_t index) {
        return to_str(to_text(report_of(answer.runs.at(index), false)));
      });
  py::class_<Request>(module, "Request")
      .def(py::init(&request_of))
      .def("simulate", [](const Request& request) { return interruptibly([&] { return answer_to(request); }); })
      .def("compare",
           [](const Request& request, const LoadedKernel& after) {
             return interruptibly([&] { return comparison_of(request, after); });
           })
      .def("sweep",
           [](const Request& request, const std::vector<int>& warps) {
             return interruptibly([&] { return sweep_of({request, warps}); });
           })
      .def("page", [](const Request& request, std::optional<std::size_t> launch) {
        return to_str(interruptibly([&] { return page_of(request, launch); }));
      });
}

}  // namespace smsp::python
