// When the entries of a capture start and end: streams, waits, graphs, copies and memsets.
#include <algorithm>
#include <string>
#include <vector>

#include "arch/load.hpp"
#include "catch.hpp"
#include "program/capture/capture_folder.hpp"
#include "report/json.hpp"

namespace smsp {
namespace {

/// One block of the copy, which leaves the rest of the GPU free.
Json small_launch(int id, const Json& keys = Json::object()) {
  Json launch = copy_between(2 * id, 2 * id + 1);
  launch.update({{"id", id}, {"grid", {1, 1, 1}}});
  launch.update(keys);
  return launch;
}

Json upload(int id, int stream) {
  return {{"id", id}, {"stream", stream}, {"bytes", 55'000'000}, {"from", "pinned"}, {"to", "device"}};
}

/// It lets its dependents start at once, and waits for its own dependency half-way.
std::string two_halves() {
  std::string half;
  for (int step = 0; step < 1000; ++step) half += "MUFU.RCP R0, R0 ;\n";
  return "Function : halves\nPREEXIT ;\n" + half + "ACQBULK ;\n" + half + "EXIT ;\n";
}

Json report_on(const std::vector<Json>& launches, const Json& keys = Json::object()) {
  const CaptureFolder folder;
  Json capture = {{"version", 1}, {"launches", launches}};
  capture.update(keys);
  folder.write("halves.sass", two_halves());
  folder.write("capture.json", capture.dump());
  return Json::parse(to_json(simulate_capture({.kernels = {{.file = folder.path().string()}}})));
}

double start_of(const Json& report, int launch) { return report["launches"][launch]["start_microseconds"]; }
double end_of(const Json& report, int launch) {
  return start_of(report, launch) + report["launches"][launch]["microseconds"].get<double>();
}
double span_of(const Json& report) { return report["span_microseconds"]; }

TEST_CASE("Launches of one stream follow each other after a gap, and those of a graph after a shorter one") {
  const HostCosts costs = load_arch("h100").host;
  const Json stream = report_on({small_launch(0), small_launch(1)});
  CHECK(start_of(stream, 0) == 0);
  CHECK(start_of(stream, 1) == Approx(end_of(stream, 0) + costs.traced_stream_gap));
  CHECK(span_of(stream) == Approx(end_of(stream, 1)));
  const Json graph =
      report_on({small_launch(0, {{"graph", true}}), small_launch(1, {{"graph", true}, {"waits", {0}}})});
  CHECK(start_of(graph, 1) == Approx(end_of(graph, 0) + costs.traced_graph_gap));
}

TEST_CASE("The gap is longer after work that has replaced all of L2") {
  const auto gap_after = [](std::int64_t bytes) {
    const Json memsets = {{"memsets", {{{"id", 1}, {"bytes", bytes}}}}};
    const Json node = report_on({small_launch(2, {{"graph", true}, {"waits", {1}}})}, memsets);
    const double memset_end = start_of(node, 0) - load_arch("h100").host.traced_graph_gap;
    return start_of(report_on({small_launch(2)}, memsets), 0) - memset_end;
  };
  CHECK(gap_after(25 << 20) == Approx(1.17 + 0.3).epsilon(0.01));
  CHECK(gap_after(50 << 20) == Approx(1.17 + 0.6).epsilon(0.01));
  CHECK(gap_after(500 << 20) == Approx(1.17 + 0.6).epsilon(0.01));
}

TEST_CASE("Small launches of two streams run side by side, unless one waits for the other") {
  const Json free = report_on({small_launch(1), small_launch(2, {{"stream", 1}})});
  CHECK(start_of(free, 1) == 0);
  CHECK(span_of(free) < 0.6 * free["microseconds"].get<double>());
  const Json waiting = report_on({small_launch(1), small_launch(2, {{"stream", 1}, {"waits", {1}}})});
  CHECK(start_of(waiting, 1) > end_of(waiting, 0));
}

TEST_CASE("The host is far ahead until it waits, and from then on its own time counts") {
  const HostCosts costs = load_arch("h100").host;
  const Json slow = {{"host_microseconds", 500}};
  Json waiting = slow;
  waiting.update({{"host_waits", {1}}, {"microseconds_since_host_waits", 100}});
  const Json report = report_on(
      {small_launch(0), small_launch(1, slow), small_launch(2, waiting), small_launch(3, slow), small_launch(4)});
  CHECK(start_of(report, 1) == Approx(end_of(report, 0) + costs.traced_stream_gap));
  CHECK(start_of(report, 2) == Approx(end_of(report, 1) + costs.round_trip + 100));
  CHECK(start_of(report, 3) == Approx(start_of(report, 2) + 500));
  CHECK(start_of(report, 4) == Approx(end_of(report, 3) + costs.traced_stream_gap));
  CHECK(report["findings"][0]["kind"] == "host_waits");
}

TEST_CASE("The host's time counts as the usual one, but for what is too long to be the recorder's doing") {
  const auto after = [](double microseconds) { return Json{{"host_microseconds", microseconds}}; };
  Json waiting = after(20);
  waiting["host_waits"] = {0};
  const Json report = report_on(
      {small_launch(0), small_launch(1, waiting), small_launch(2, after(1020)), small_launch(3, after(1030))});
  CHECK(start_of(report, 2) == Approx(start_of(report, 1) + 20));
  CHECK(start_of(report, 3) == Approx(start_of(report, 2) + 30));
}

TEST_CASE("A host's time from a step that was not recorded counts as it is, and sets the usual one") {
  const auto undisturbed = [](double microseconds) {
    return Json{{"host_microseconds", microseconds}, {"host_undisturbed", true}};
  };
  Json waiting = undisturbed(20);
  waiting["host_waits"] = {0};
  const Json report = report_on({small_launch(0), small_launch(1, waiting), small_launch(2, undisturbed(700)),
                                 small_launch(3, undisturbed(40)), small_launch(4, {{"host_microseconds", 700}})});
  CHECK(start_of(report, 2) == Approx(start_of(report, 1) + 700));
  CHECK(start_of(report, 4) == Approx(start_of(report, 3) + 40));
}

TEST_CASE("The branches of a graph run side by side, and their join waits for both") {
  const auto node = [](int id, const std::vector<int>& waits) {
    return small_launch(id, {{"graph", true}, {"waits", waits}});
  };
  const Json report = report_on({node(0, {}), node(1, {0}), node(2, {0}), node(3, {1, 2})});
  CHECK(start_of(report, 1) == start_of(report, 2));
  CHECK(start_of(report, 3) > std::max(end_of(report, 1), end_of(report, 2)));
  const double gaps = 2 * load_arch("h100").host.traced_graph_gap;
  CHECK(span_of(report) == Approx(0.75 * report["microseconds"].get<double>() + gaps).epsilon(0.05));
}

TEST_CASE("A programmatic dependent launch runs up to its wait beside the launch before it") {
  const auto span_with = [](bool programmatic) {
    const Json keys = {{"kernel", "halves"}, {"code", "halves.sass"}, {"programmatic", programmatic}};
    return span_of(report_on({small_launch(0, keys), small_launch(1, keys)}));
  };
  CHECK(span_with(true) == Approx(0.75 * span_with(false)).epsilon(0.1));
}

TEST_CASE("Copies in one direction share the link, and those in both do not") {
  Json other = upload(1, 1);
  CHECK(span_of(report_on({small_launch(2, {{"stream", 2}})}, {{"copies", {upload(0, 0), other}}})) ==
        Approx(2000).epsilon(0.01));
  other.update({{"from", "device"}, {"to", "pinned"}});
  CHECK(span_of(report_on({small_launch(2, {{"stream", 2}})}, {{"copies", {upload(0, 0), other}}})) ==
        Approx(1000).epsilon(0.01));
}

TEST_CASE("A wait for an id that is absent counts as finished") {
  CHECK(start_of(report_on({small_launch(1), small_launch(2, {{"stream", 1}, {"waits", {0}}})}), 1) == 0);
}

TEST_CASE("A copy holds up its own stream, and no other") {
  const Json copies = {{"copies", {upload(0, 0)}}};
  CHECK(start_of(report_on({small_launch(1)}, copies), 0) == Approx(1000).epsilon(0.01));
  const Json beside = report_on({small_launch(1, {{"stream", 1}})}, copies);
  CHECK(start_of(beside, 0) == 0);
  CHECK(span_of(beside) == Approx(1000).epsilon(0.01));
  CHECK(beside["microseconds"] == beside["launches"][0]["microseconds"]);
}

TEST_CASE("A report sums the launches of each kernel") {
  const Json report = report_on({small_launch(0), copy_between(4, 5)});
  REQUIRE(report["kernels"].size() == 1);
  const Json& kernel = report["kernels"][0];
  CHECK(kernel["name"] == "copy");
  CHECK(kernel["launches"] == 2);
  CHECK(kernel["microseconds"] == report["microseconds"]);
}

TEST_CASE("A wait for a later entry, and a copy from an unknown side, are refused by their place") {
  const CaptureFolder folder;
  const auto fault_of = [&](const Json& copy) {
    folder.write("capture.json", Json{{"version", 1}, {"launches", {small_launch(9)}}, {"copies", {copy}}}.dump());
    return folder.fault();
  };
  Json copy = upload(3, 0);
  copy["waits"] = {9};
  CHECK(says(fault_of(copy), "copies[0].waits[0]: an entry can wait only for lower ids than its own, which is 3"));
  copy = upload(3, 0);
  copy["from"] = "host";
  CHECK(says(fault_of(copy), "copies[0].from: expected"));
}

}  // namespace
}  // namespace smsp
