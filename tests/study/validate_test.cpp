#include "study/validate/validate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "catch.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

void store_cases(const std::filesystem::path& folder, double cycles, double held_out_cycles) {
  const auto launch = [](const char* id, const char* group, const char* file, bool held_out, double measured) {
    return fmt::format(R"({{"id": "{}", "group": "{}", "held_out": {},
        "kernels": [{{"sass": "{}", "grid": [132], "block": [32], "args": [], "smem": 0, "regs": 8}}],
        "measured": {{"instructions": 2, "stalls": {{"wait": 1}}, "microseconds": 1000, "cycles": {}}}}})",
                       id, group, held_out, file, measured);
  };
  for (const char* file : {"k.sass", "new.sass"}) std::ofstream(folder / file) << "FADD R0, R0, R1\nEXIT\n";
  std::ofstream(folder / "measurements.json")
      << R"({"format": 1, "arch": "h100", "card": "", "driver": "", "toolkit": "", "cases": [)"
      << launch("a", "g", "k.sass", false, cycles) << "," << launch("b", "g", "k.sass", false, cycles) << ","
      << launch("c", "g", "k.sass", true, held_out_cycles) << "," << launch("d", "h", "k.sass", true, cycles / 1.02)
      << "," << launch("e", "h", "new.sass", true, cycles / 1.05) << "]}";
}

/// The group g has three launches of one kernel. Two are measured as the model has them, and the last is 10% off. The
/// group h is held out, and has one more launch of that kernel and one of another.
Validation validation_under(const std::string& thresholds) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("smsp-validate-{}", getpid());
  std::filesystem::create_directories(folder);
  // Against one measured cycle, the error tells the model's cycles.
  store_cases(folder, 1, 1);
  const std::vector<CaseScore> first = validate(folder.string()).cases;
  const double cycles = std::ranges::find(first, "a", &CaseScore::id)->error + 1;
  store_cases(folder, cycles, cycles / 1.1);
  std::ofstream(folder / "thresholds.json") << R"({"format": 1, )" << thresholds << "}";
  try {
    Validation validation = validate(folder.string());
    std::filesystem::remove_all(folder);
    return validation;
  } catch (const InputError&) {
    std::filesystem::remove_all(folder);
    throw;
  }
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

TEST_CASE("A held-out launch of a kernel that any group tunes on is a new shape, and no new kernel") {
  const Validation validation = validation_under(kLooseGroup);
  CHECK(validation.groups.front().new_kernels == 0);
  CHECK_FALSE(validation.groups.front().new_kernel_error);
  const GroupScore& held_out = validation.groups.back();
  CHECK(held_out.held_out_kernels == 2);
  CHECK(held_out.new_kernels == 1);
  CHECK(held_out.new_shape_kernels == 1);
  CHECK(held_out.new_kernel_error.value_or(0) == Approx(0.05));
  CHECK(held_out.new_shape_error.value_or(0) == Approx(0.02));
}

TEST_CASE("A raised threshold holds only with its reason") {
  const std::string raised = kLooseGroup + R"(, "cases": {"c": {"was": 0.05, "reason": "why", "limit": )";
  CHECK(validation_under(raised + "0.11}}").passed());
  CHECK_FALSE(validation_under(raised + "0.09}}").passed());
  CHECK_THROWS_WITH(validation_under(kLooseGroup + R"(, "cases": {"c": {"was": 0.05, "limit": 0.11}})"),
                    Catch::Matchers::EndsWith("a threshold of c was raised with no reason"));
}

}  // namespace
}  // namespace smsp
