#include "study/validate/validate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "catch.hpp"

namespace smsp {
namespace {

void store_cases(const std::filesystem::path& folder, double cycles, double held_out_cycles) {
  const auto launch = [](const char* id, bool held_out, double measured) {
    return fmt::format(R"({{"id": "{}", "group": "g", "held_out": {},
        "kernels": [{{"sass": "k.sass", "grid": [132], "block": [32], "args": [], "smem": 0, "regs": 8}}],
        "measured": {{"instructions": 2, "stalls": {{"wait": 1}}, "microseconds": 1000, "cycles": {}}}}})",
                       id, held_out, measured);
  };
  std::ofstream(folder / "k.sass") << "FADD R0, R0, R1\nEXIT\n";
  std::ofstream(folder / "measurements.json")
      << R"({"format": 1, "arch": "h100", "card": "", "driver": "", "toolkit": "", "cases": [)"
      << launch("a", false, cycles) << "," << launch("b", false, cycles) << "," << launch("c", true, held_out_cycles)
      << "]}";
}

/// Three launches of one kernel. Two are measured as the model has them, and the last is 10% off.
Validation validation_under(const std::string& thresholds) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("smsp-validate-{}", getpid());
  std::filesystem::create_directories(folder);
  // Against one measured cycle, the error tells the model's cycles.
  store_cases(folder, 1, 1);
  const double cycles = validate(folder.string()).cases.front().error + 1;
  store_cases(folder, cycles, cycles / 1.1);
  std::ofstream(folder / "thresholds.json") << R"({"format": 1, )" << thresholds << "}";
  Validation validation = validate(folder.string());
  std::filesystem::remove_all(folder);
  return validation;
}

const std::string kLooseGroup = R"("groups": {"g": {"error": 0.04, "stall_mix": 1, "counts_off": 3}})";

TEST_CASE("One case past its limit fails a validation whose means pass") {
  CHECK(validation_under(kLooseGroup + R"(, "cases": {"c": 0.11})").passed());
  const Validation worse = validation_under(kLooseGroup + R"(, "cases": {"c": 0.09})");
  CHECK_FALSE(worse.passed());
  CHECK(worse.cases.front().past_limit());
  CHECK(worse.cases.front().fitting_limit() == Approx(0.16));
}

TEST_CASE("Thresholds with no limits for cases hold the groups' means") {
  CHECK(validation_under(kLooseGroup).passed());
  CHECK_FALSE(validation_under(R"("groups": {"g": {"error": 0.03, "stall_mix": 1, "counts_off": 3}})").passed());
}

TEST_CASE("A launch's duration has a threshold of its own") {
  // A few microseconds against a thousand are more than 99% off.
  const std::string group = R"("groups": {"g": {"error": 0.04, "stall_mix": 1, "counts_off": 3, "time_error": )";
  CHECK(validation_under(group + "1}}").passed());
  CHECK_FALSE(validation_under(group + "0.99}}").passed());
}

TEST_CASE("A kernel counts once, however many launches it has") {
  const GroupScore group = validation_under(kLooseGroup).groups.front();
  CHECK(group.cases == 3);
  CHECK(group.kernels == 1);
  CHECK(group.tuning_kernels == 1);
  CHECK(group.held_out_kernels == 1);
}

}  // namespace
}  // namespace smsp
