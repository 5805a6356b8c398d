#include "catch.hpp"
#include "report/html.hpp"
#include "report/simulation.hpp"
#include "report/sweep.hpp"
#include "report/text.hpp"
#include "smsp/simulate.hpp"
#include "study/options/request.hpp"
#include "study/requests.hpp"
#include "support/text.hpp"

using namespace smsp;

namespace {

bool shows(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

std::string chart_of(Request request, Window window) {
  request.timeline = window;
  return to_text(report_of(simulate(request), false));
}

std::size_t widest_line(const std::string& text) {
  std::size_t widest = 0;
  std::size_t width = 0;
  for (const unsigned char byte : text) {
    width = byte == '\n' ? 0 : width + (byte >> 6 == 2 ? 0 : 1);
    widest = std::max(widest, width);
  }
  return widest;
}

Request kernel_named(const std::string& name) {
  return request_for_text(".kernel " + name + "\n.iterations 10\nFADD R0, R0, R1");
}

}  // namespace

TEST_CASE("One warp of the add chain issues every fourth cycle") {
  CHECK(shows(chart_of(add_chain(1), {0, 12}),
              "  warp 0  S W W W S W W W S W W W\n"
              "  issue   1 0 0 0 1 0 0 0 1 0 0 0\n"
              "  alu     1 1 0 0 1 1 0 0 1 1 0 0\n"));
}

TEST_CASE("A second warp waits for the scheduler and the pipe once, then fills the gaps") {
  const std::string chart = chart_of(add_chain(2), {0, 12});
  CHECK(shows(chart,
              "  warp 0  S W W W S W W W S W W W\n"
              "  warp 4  N T S W W W S W W W S W\n"
              "  issue   1 0 1 0 1 0 1 0 1 0 1 0\n"
              "  alu     1 1 1 1 1 1 1 1 1 1 1 1\n"));
  CHECK(shows(chart, "issue 50%, alu 100%"));
  CHECK(shows(chart, "S=selected  N=not_selected  W=wait  T=math_pipe_throttle"));
}

TEST_CASE("A report with every view and very long names fits 100 columns") {
  Request request = row_sums();
  request.kernels.push_back(kernel_named(std::string(300, 'k')).kernels[0]);
  request.listing = request.explain = true;
  request.timeline = Window{.cycles = 200};
  CHECK(widest_line(to_text(report_of(simulate(request), true))) == kTextColumns);
}

TEST_CASE("A wide table wraps its text and loses none") {
  Table table{{{"n"}, {"text", Column::Kind::text}}};
  table.add({"1", std::string(90, 'a') + " ünïcödé end"});
  Document document;
  document.add(table);
  CHECK(to_text(document) == "  n  text\n  1  " + std::string(90, 'a') + "\n     ünïcödé end\n");
}

TEST_CASE("Text has escape sequences only in colour, and never a name's own") {
  Document document;
  document.heading("name\033[2J");
  CHECK(to_text(document) == "name [2J\n");
  CHECK(to_text(document, true) == "\033[1mname [2J\033[0m\n");
}

TEST_CASE("Numbers are grouped, and show the decimals that matter") {
  CHECK(grouped(4'022'040) == "4,022,040");
  CHECK(decimal(0.25) == "0.25");
  CHECK(decimal(100) == "100");
  CHECK(decimal(12.54) == "12.5");
  CHECK(decimal(1023.7) == "1,024");
}

TEST_CASE("A kernel's name stays text in HTML, SVG and CSV") {
  Request request = kernel_named("=SUM(1,2)<b>\"&");
  const Sweep found = sweep(sweep_query_of({request, {1, 2}}));
  CHECK(shows(to_csv(found), "\n\"'=SUM(1,2)<b>\"\"&\",h100,2,"));
  CHECK(shows(to_svg(plot_of(found)), "=SUM(1,2)&lt;b&gt;&quot;&amp;"));
  request.timeline = Window{0, 10};
  const Result result = simulate(request);
  CHECK(shows(to_html(result, result.timeline.value()), "<h2>=SUM(1,2)&lt;b&gt;&quot;&amp; on h100</h2>"));
}

TEST_CASE("A plot puts its highest point on the top line and words on their ticks") {
  const std::string svg = to_svg({.x_names = {"a", "b"}, .series = {{.points = {{1, 1}, {2, 2}}}}});
  CHECK(shows(svg, "points='290.0,235.0 510.0,70.0 '"));
  CHECK(shows(svg, "<text x='510.0' y='418.0' text-anchor='middle'>b</text>"));
}

TEST_CASE("An Nsight Compute source page has its measured stalls shown beside the model's") {
  Request request = request_for_text(
      "\"Kernel Name\",\"k\",\n"
      "\"Address\",\"Source\",\"# Samples\",\"Instructions Executed\",\"stall_selected\",\"stall_wait\",\"stall_mio\"\n"
      "\"0x7f00\",\"FFMA R0, R0, R1, R1\",\"10\",\"100\",\"2\",\"7\",\"1\"\n");
  request.listing = true;
  const std::string text = to_text(report_of(simulate(request), true));
  CHECK(shows(text, "75.0%     70.0%"));
  CHECK(shows(text, "mio_throttle"));
  CHECK(shows(text, "100.0%    100.0%"));
}
