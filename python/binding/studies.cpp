// Simulations, comparisons and sweeps. Python gets the JSON of each, so that it has whatever the command line has.
#include <fmt/format.h>
#include <pybind11/stl.h>

#include "call.hpp"
#include "report/capture.hpp"
#include "report/comparison.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/simulation.hpp"
#include "report/sweep.hpp"
#include "report/text.hpp"
#include "study/commands/simulate.hpp"
#include "study/options/typed_query.hpp"
#include "study/options/values.hpp"
#include "study/wording/triton.hpp"

namespace smsp::python {
namespace {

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

Answer answer_to(const Query& query) {
  if (!asks_for_whole_capture(query)) {
    const Result result = simulate_query(query);
    return {to_json(result), report_of(result, query.listing), {result}};
  }
  const CaptureResult capture = simulate_capture(query);
  Answer answer = answer_with_page(capture);
  add_runs(answer, capture);
  return answer;
}

/// As add_from_compiler takes it.
struct FromCompiler {
  std::vector<Finding> findings;
  std::vector<std::string> parameters;
};

Answer amended(const Query& query, const Answer& answer, const FromCompiler& known) {
  Result result = answer.runs.at(0);
  add_from_compiler(result, known.findings, known.parameters);
  return {to_json(result), report_of(result, query.listing), {result}};
}

Answer comparison_of(const CompareQuery& query) {
  if (!asks_for_whole_capture(query.before) || !asks_for_whole_capture(query.after)) {
    const Comparison comparison = compare(query);
    Answer answer = answer_with_page(comparison);
    answer.runs = {comparison.before, comparison.after};
    return answer;
  }
  const CaptureComparison comparison = compare_captures(query);
  Answer answer = answer_with_page(comparison);
  add_runs(answer, comparison.before);
  add_runs(answer, comparison.after);
  return answer;
}

using Sizes = std::vector<std::uint32_t>;
using ListsByKey = std::vector<std::pair<std::string, std::vector<std::string>>>;

std::vector<Labelled<Dim3>> labelled_shapes(std::string_view option, const std::vector<Sizes>& shapes) {
  std::vector<Labelled<Dim3>> labelled;
  labelled.reserve(shapes.size());
  for (const Sizes& sizes : shapes) {
    labelled.push_back({fmt::format("{}", fmt::join(sizes, ",")), checked_shape(option, sizes)});
  }
  return labelled;
}

SweepLists lists_of(const ListsByKey& settings, const std::vector<int>& warps, const std::vector<Sizes>& blocks,
                    const std::vector<Sizes>& grids, const Sizes& threads) {
  SweepLists lists{.grids = labelled_shapes("--grid", grids),
                   .blocks = labelled_shapes("--block", blocks),
                   .threads = threads,
                   .warps = warps};
  for (const auto& [key, values] : settings) lists.settings.push_back({key, values});
  return lists;
}

Answer sweep_of(const SweepQuery& query) {
  const Sweep found = sweep(query);
  Answer answer = answer_with_page(found);
  for (const SweepPoint& point : found.points) answer.runs.push_back(point.result);
  return answer;
}

/// The page has every view, so it takes a run of its own.
std::string page_of(Query query, std::optional<std::size_t> launch, const std::optional<FromCompiler>& known) {
  if (launch) query.kernels.front().launch = launch;
  query.explain = query.overview = query.findings = true;
  query.timeline = Window{.cycles = kPageCycles};
  Result result = simulate_query(query);
  if (known) add_from_compiler(result, known->findings, known->parameters);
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
  py::class_<Finding>(module, "Finding")
      .def(py::init([](std::string kind, std::string text, std::string cure, double speedup) {
        return Finding{.kind = std::move(kind), .text = std::move(text), .cure = std::move(cure), .speedup = speedup};
      }));
  py::class_<FromCompiler>(module, "FromCompiler").def(py::init<std::vector<Finding>, std::vector<std::string>>());
  py::class_<SweepLists>(module, "SweepLists").def(py::init(&lists_of));
  py::class_<Query>(module, "Query")
      .def(py::init(&typed_query))
      .def("simulate", [](const Query& query) { return interruptibly([&] { return answer_to(query); }); })
      .def("compare",
           [](const Query& query, const Query& after) {
             return interruptibly([&] { return comparison_of({query, after}); });
           })
      .def("sweep",
           [](const Query& query, const SweepLists& lists) {
             return interruptibly([&] { return sweep_of({query, lists}); });
           })
      .def("amended", amended)
      .def(
          "page",
          [](const Query& query, std::optional<std::size_t> launch, const std::optional<FromCompiler>& known) {
            return to_str(interruptibly([&] { return page_of(query, launch, known); }));
          },
          py::arg(), py::arg("known") = py::none());
}

}  // namespace smsp::python
