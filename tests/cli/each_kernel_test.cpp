// `smsp compare --each-kernel`: two builds, kernel by kernel.
#include <nlohmann/json.hpp>
#include <regex>
#include <string>

#include "catch.hpp"
#include "cli/shell.hpp"

namespace {

const std::string kOldLibrary = SMSP_SOURCE_DIR "/tests/cli/data/library_old.sass";
const std::string kNewLibrary = SMSP_SOURCE_DIR "/tests/cli/data/library_new.sass";
const std::string kBothLibraries = "smsp compare --each-kernel '" + kOldLibrary + "' '" + kNewLibrary + "' ";

nlohmann::json gate_report(const Shell& shell, const std::string& command, int status = 0) {
  const Reply reply = shell.run(command + " --json");
  INFO(reply.err);
  REQUIRE(reply.status == status);
  return nlohmann::json::parse(reply.out);
}

nlohmann::json kernel_named(const nlohmann::json& report, const std::string& start) {
  for (const auto& kernel : report.at("kernels")) {
    if (kernel.at("name").get<std::string>().starts_with(start)) return kernel;
  }
  FAIL("no kernel " << start);
  return {};
}

}  // namespace

TEST_CASE("Kernels that only moved or were renamed are unchanged, and new and removed ones are listed") {
  const auto report = gate_report(Shell(), kBothLibraries);
  CHECK(kernel_named(report, "same").at("changed") == false);
  CHECK(kernel_named(report, "same").at("speedup") == 1);
  CHECK(kernel_named(report, "new_name").at("changed") == false);
  CHECK(kernel_named(report, "new_name").at("old_name") == "old_name(int*)");
  CHECK(report.at("new_kernels") == nlohmann::json{"added(float*)"});
  CHECK(report.at("removed_kernels") == nlohmann::json{"removed(int*)"});
}

TEST_CASE("A loop that is unrolled twice as far is judged for the same work") {
  const auto kernel = kernel_named(gate_report(Shell(), kBothLibraries), "unrolled");
  CHECK(kernel.at("changed") == true);
  CHECK(kernel.at("work_per_iteration") == 2);
  CHECK(kernel.at("after").at("cycles_per_iteration") > kernel.at("before").at("cycles_per_iteration"));
  CHECK(kernel.at("speedup") > 1);
}

TEST_CASE("New bank conflicts fail the gate, and their kernel comes first") {
  const Shell shell;
  const auto report = gate_report(shell, kBothLibraries + "--max-slowdown 20", 4);
  CHECK(report.at("kernels").at(0).at("name") == "column_sums(float*, int)");
  CHECK(report.at("kernels").at(0).at("speedup") < 0.2);
  CHECK(report.at("gate").at("passed") == false);
  CHECK(shell.run(kBothLibraries + "--max-slowdown 20 --kernel unrolled").status == 0);
}

TEST_CASE("A kernel that cannot be read is no pass, and does not stop the others") {
  const Shell shell;
  shell.write("new.sass", std::regex_replace(contents_of(kNewLibrary), std::regex("DFMA"), "DFMX"));
  const auto report = gate_report(shell, "smsp compare --each-kernel '" + kOldLibrary + "' new.sass", 2);
  CHECK(kernel_named(report, "unrolled").contains("error"));
  CHECK(kernel_named(report, "column_sums").at("speedup") < 0.2);
}

TEST_CASE("In the comment a kernel's name can be no mention, link, tag or further cell") {
  const Shell shell;
  for (const auto& [file, path] : {std::pair("old.sass", kOldLibrary), std::pair("new.sass", kNewLibrary)}) {
    shell.write(file, std::regex_replace(contents_of(path), std::regex("_Z11column_sumsPfi"), "@all|`[a](b)"));
  }
  const Reply reply = shell.run("smsp compare --each-kernel old.sass new.sass --markdown -");
  INFO(reply.out << reply.err);
  CHECK(reply.out.find("\n| `` @all\\|`[a]") != std::string::npos);
  CHECK(shell.run("smsp compare old.sass new.sass --markdown -").status == 2);
}

TEST_CASE("With captures each kernel is judged by the sum of its launches") {
  const Shell shell;
  for (const auto& [side, path] : {std::pair("old", kOldLibrary), std::pair("new", kNewLibrary)}) {
    const std::string code = side + std::string(".sass");
    shell.write(code, contents_of(path));
    nlohmann::json launches;
    for (const char* kernel : {"_Z11column_sumsPfi", "_Z4samePf", "_Z11column_sumsPfi"}) {
      launches.push_back({{"kernel", kernel},
                          {"code", code},
                          {"grid", {132, 1, 1}},
                          {"block", {256, 1, 1}},
                          {"parameters", "00000000007f000000010000"}});
    }
    shell.write(side + std::string(".json"),
                nlohmann::json{{"version", 1}, {"gpu", "NVIDIA H100 80GB HBM3"}, {"launches", launches}}.dump());
  }
  const auto report = gate_report(shell, "smsp compare --each-kernel old.json new.json");
  const auto alone = gate_report(shell, "smsp simulate new.json --launch 0");
  CHECK(kernel_named(report, "column_sums").at("after").at("microseconds").get<double>() ==
        Approx(2 * alone.at("microseconds").get<double>()).epsilon(0.02));
  CHECK(kernel_named(report, "column_sums").at("speedup") < 0.5);
  CHECK(kernel_named(report, "same").at("changed") == false);
}
