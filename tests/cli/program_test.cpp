// The report of a whole program: what its findings save, and its timeline.
#include "catch.hpp"
#include "cli/programs.hpp"

namespace {

std::string output_for(const WrittenProgram& program, const std::string& options) {
  const Shell shell;
  program.write(shell);
  const Reply reply = shell.run("smsp simulate program.json " + options);
  INFO(reply.err);
  REQUIRE(reply.status == 0);
  return reply.out;
}

nlohmann::json report_on(const WrittenProgram& program) { return nlohmann::json::parse(output_for(program, "--json")); }

double span_of(const WrittenProgram& program) { return report_on(program).at("span_microseconds"); }

/// 0 if there is no such finding.
double saving_of(const WrittenProgram& program, const std::string& kind) {
  const nlohmann::json report = report_on(program);
  for (const nlohmann::json& finding : report.at("findings")) {
    if (finding.at("kind") == kind) return finding.at("saved_microseconds");
  }
  return 0;
}

}  // namespace

TEST_CASE("A kernel's finding saves the program what its cure does in all launches") {
  const WrittenProgram program = WrittenProgram().conflicted_sums(3).library_call(50);
  CHECK(saving_of(program, "bank_conflicts") ==
        Approx(span_of(program) - span_of(WrittenProgram().padded_sums(3).library_call(50))).epsilon(0.03));
}

TEST_CASE("A kernel that runs in the shadow of a long copy saves nothing") {
  CHECK(saving_of(WrittenProgram().copy_in(1 << 26, "pinned").in_stream(1).conflicted_sums(3), "bank_conflicts") == 0);
}

TEST_CASE("The first lines name the span, the costliest kernel, its best fix and what is estimated") {
  const std::string text = output_for(WrittenProgram().tiny_launches(2).conflicted_sums(3).library_call(50), "");
  const std::string first_lines = text.substr(0, text.find("\nKernels\n"));
  for (const char* words : {"us from the first start to the last end", "The costliest kernel is row_sums",
                            "for bank conflicts at row_sums.cu:18", "% is estimated"}) {
    INFO(first_lines);
    CHECK(first_lines.find(words) != std::string::npos);
  }
}

TEST_CASE("Many tiny launches are found, and the host cannot feed them unless they are a graph") {
  const WrittenProgram stream = WrittenProgram().tiny_launches(100);
  CHECK(saving_of(stream, "tiny_launches") > 99 * 1.05);
  CHECK(saving_of(stream, "slow_host") == Approx(100 * 4 - span_of(stream)).epsilon(0.05));
  CHECK(saving_of(WrittenProgram().tiny_launches(100, true), "slow_host") == 0);
  CHECK(saving_of(WrittenProgram().conflicted_sums(10), "slow_host") == 0);
}

TEST_CASE("A copy saves what pinned memory and a stream of its own would give") {
  const auto program = [](const char* memory, int stream) {
    return WrittenProgram().copy_in(1 << 22, memory).in_stream(stream).conflicted_sums(3);
  };
  const double pinned = span_of(program("pinned", 0));
  CHECK(saving_of(program("pageable", 0), "pageable_copies") == Approx(span_of(program("pageable", 0)) - pinned));
  CHECK(saving_of(program("pinned", 0), "serial_copies") ==
        Approx(pinned - span_of(program("pinned", 1))).epsilon(0.05));
  CHECK(saving_of(program("pinned", 1), "serial_copies") == 0);
}

TEST_CASE("--perfetto gives a program's streams in microseconds") {
  const WrittenProgram program = WrittenProgram().copy_in(1 << 20).in_stream(7).conflicted_sums(2);
  const nlohmann::json events = nlohmann::json::parse(output_for(program, "--perfetto -")).at("traceEvents");
  std::vector<std::string> names;
  for (const nlohmann::json& event : events)
    names.push_back(event.at("ph") == "M" ? event.at("args").at("name") : event.at("name"));
  CHECK(names == std::vector<std::string>{"device 0: h100", "stream 0", "copy", "stream 7", "row_sums", "row_sums"});
  CHECK(events.back().at("ts").get<double>() ==
        Approx(report_on(program).at("launches").at(1).at("start_microseconds").get<double>()).margin(0.001));
}
