// Skipping steady states and mirrored sub-partitions changes no count. SMSP_SEEDS sets how many cases each test tries.
#include <cstdlib>

#include "catch.hpp"
#include "report/json.hpp"
#include "smsp/simulate.hpp"
#include "study/random_case.hpp"

namespace smsp {
namespace {

int seeds_for_skipping() {
  const char* const asked = std::getenv("SMSP_SEEDS");
  return asked == nullptr ? 40 : std::stoi(asked);
}

/// Returns whether most of the run was skipped: only what is simulated counts against the limit on instructions.
bool check_skipping(Request request) {
  INFO(describe_case(request));
  const std::string skipped = to_json(simulate(request));
  request.fast_forward = false;
  const Result in_full = simulate(request);
  CHECK(skipped == to_json(in_full));
  request.fast_forward = true;
  request.listing = false;
  request.max_instructions = in_full.instructions / 2;
  try {
    simulate(request);
  } catch (const InputError&) {
    return false;
  }
  return true;
}

/// Every third case has a listing. A test in which little is skipped would prove nothing.
void check_skipping_of(const std::function<Request(int seed)>& make) {
  const int seeds = seeds_for_skipping();
  int skipped = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Request request = make(seed);
    request.listing = seed % 3 == 0;
    skipped += check_skipping(request) ? 1 : 0;
  }
  CHECK(skipped >= seeds / 8);
}

Request with_iterations(Request request, int iterations) {
  request.kernels[0].iterations = iterations;
  return request;
}

TEST_CASE("Skipping changes nothing in math, memory and barriers", "[skipping]") {
  check_skipping_of([](int seed) { return with_iterations(RandomCase(3000 + seed).request(1 + seed % 2), 400); });
}

TEST_CASE("Skipping changes nothing under wgmma", "[skipping]") {
  check_skipping_of([](int seed) { return with_iterations(RandomCase(seed).with_warpgroups().request(1), 300); });
}

TEST_CASE("Skipping changes nothing in a launch with mbarriers and copies", "[skipping]") {
  check_skipping_of([](int seed) {
    RandomCase random(seed);
    if (seed % 2 == 0) random.with_warpgroups();
    return random.launch(400);
  });
}

TEST_CASE("Looking for a steady state leaves the ports that a wgmma borrows alone", "[skipping]") {
  check_skipping(request_for_text(R"(.trace 1
    .warps 3
    .iterations 300
    HGMMA.64x64x16.F32 R24, gdesc[UR4], R24
    WARPGROUP.ARRIVE
    LDS.128 R16, [R9]
    LDG.E R10, [R6]
    @P1 BRA)"));
}

TEST_CASE("The sleep timer runs on through skipped cycles", "[skipping]") {
  CHECK(check_skipping(request_for_text(".repeat 10001\nFADD R0, R0, R1\n@P0 BRA\n.end\nNANOSLEEP 0x1000\nNOP")));
}

}  // namespace
}  // namespace smsp
