// A loop of a whole kernel gets its addresses from the kernel's own arithmetic.
#include <algorithm>

#include "catch.hpp"
#include "smsp/simulate.hpp"
#include "study/requests.hpp"

namespace smsp {
namespace {

Result explained_loop(Request request, int warps) {
  request.kernels.front().warps = warps;
  request.explain = true;
  return simulate(request);
}

TEST_CASE("A loop shows its bank conflicts with no launch") {
  const Result slow = explained_loop(request_for_file("examples/row_sums.sass"), 4);
  const Result padded = explained_loop(request_for_file("examples/row_sums_padded.sass"), 4);
  CHECK(slow.limits.front().resource == "shared_bank_conflicts");
  CHECK(padded.ipc > 5 * slow.ipc);
}

TEST_CASE("A verdict names bank conflicts without any further runs, and then promises no bound on the gain") {
  const auto says = [](const Request& request, std::string_view words) {
    return simulate(request).verdict.find(words) != std::string::npos;
  };
  CHECK(says(request_for_file("examples/row_sums.sass"), "Bank conflicts cause 97%"));
  CHECK_FALSE(says(request_for_file("examples/row_sums_padded.sass"), "conflicts"));
  Request launch = row_sums();
  launch.findings = false;
  CHECK(says(launch, "Bank conflicts cause"));
  CHECK_FALSE(says(launch, "at most"));
}

TEST_CASE("A loop that streams is bound by its SM's share of device memory") {
  const std::string stream = R"(
           LDC R1, c[0x0][0x28]
           S2R R0, SR_TID.X
           S2R R6, SR_CTAID.X
           IMAD R0, R6, c[0x0][0x0], R0
           LDC R7, c[0x0][0xc]
    again: LDC.64 R2, c[0x0][0x210]
           IMAD.WIDE R2, R0, 0x10, R2
           LDG.E.128 R8, [R2.64]
           FADD R4, R4, R8
           IMAD R0, R7, c[0x0][0x0], R0
           ISETP.LT.AND P0, PT, R0, c[0x0][0x218], PT
           @P0 BRA again
           EXIT)";
  const Result result = explained_loop({.kernels = {{.file = "stream.sass", .text = stream}}}, 16);
  CHECK(result.limits.front().resource == "memory_bandwidth");
  CHECK(result.ipc == Approx(7 * 1690.0 / 132 / 512).epsilon(0.05));
}

TEST_CASE("A fragment says which resources it cannot judge, and does not rank them") {
  const Result result =
      explained_loop({.kernels = {{.file = "part.sass", .text = "LDS R0, [R0]\nFADD R1, R0, R1"}}}, 1);
  CHECK(result.verdict.ends_with("Not judged, for lack of addresses: shared-memory bank conflicts."));
  CHECK(std::ranges::count(result.limits, "shared_bank_conflicts", &Limit::resource) == 0);
}

}  // namespace
}  // namespace smsp
