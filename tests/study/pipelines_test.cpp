// A whole warp-specialised kernel, as compiled: one thread feeds tiles by TMA to two warpgroups that multiply them.
#include "catch.hpp"
#include "smsp/simulate.hpp"
#include "study/requests.hpp"
#include "support/error.hpp"

namespace {

smsp::Result tma_wgmma_gemm(int turns, std::uint32_t threads = 384) {
  smsp::Request request = request_for_file("validation/h100/sass/tma_wgmma_gemm.sass");
  smsp::KernelRequest& kernel = request.kernels.front();
  kernel.grid = {12, 11};
  kernel.block = {threads};
  kernel.shared_bytes = 132160;
  kernel.arguments = {"bytes=128:64", "bytes=128:64", "ptr=12976128", "i32=" + std::to_string(turns)};
  return smsp::simulate(request);
}

}  // namespace

TEST_CASE("A TMA and wgmma GEMM runs to its end, as on the H100") {
  const smsp::Result result = tma_wgmma_gemm(253);
  CHECK(result.instructions == 104290);
  CHECK(static_cast<double>(result.cycles) == Approx(134181).epsilon(0.02));
}

TEST_CASE("Its copies keep the tensor cores fed") {
  // A turn is eight products of 64 cycles. The wait for the first tile depends a little on the load of the whole run.
  CHECK((tma_wgmma_gemm(200).cycles - tma_wgmma_gemm(100).cycles + 50) / 100 == 8 * 64);
}

TEST_CASE("Without one of its warpgroups, it ends only if no slot has to be drained") {
  CHECK(tma_wgmma_gemm(4, 256).cycles > 4 * 4 * 64);
  CHECK_THROWS_AS(tma_wgmma_gemm(5, 256), smsp::InputError);
}
