#include "timing/estimates/blas.hpp"

#include <array>
#include <map>
#include <string>

#include "timing/estimates/family.hpp"

namespace smsp::estimates {
namespace {

struct Routine {
  const char* family;
  int accesses;  ///< for each element
  int arrays;
};

Routine routine_named(const std::string& name) {
  static const std::map<std::string, Routine> all = {
      {"axpy", {"update", 3, 2}}, {"scal", {"update", 2, 1}}, {"copy", {"update", 2, 2}}, {"swap", {"update", 4, 2}},
      {"ger", {"update", 2, 1}},  {"geam", {"update", 3, 3}}, {"dot", {"dot", 2, 2}}};
  const auto found = all.find(name);
  return found != all.end() ? found->second : Routine{name.c_str(), 1, 1};
}

std::string family_of(const Gemm& gemm) {
  std::string math = name_of(gemm.math);
  // TMA and the widest loads need 16 bytes, so the library has slower kernels for matrices that lack them.
  if (gemm.alignment < 16 && (gemm.math == Math::half || gemm.math == Math::tf32)) return math + "_unaligned";
  // wgmma takes TF32 only with k innermost, so other layouts are turned on their way.
  if (gemm.math == Math::tf32) return math + (gemm.transposes_a ? "_t" : "_n") + (gemm.transposes_b ? "t" : "n");
  return math;
}

}  // namespace

Estimate estimate_of(const Sweep& sweep, const Arch& arch) {
  const Routine routine = routine_named(sweep.routine);
  const Family family(arch, std::string("sweep.") + routine.family);
  const auto elements = static_cast<double>(sweep.elements);
  const double bytes = elements * sweep.element_bytes;
  const bool is_wide = sweep.element_bytes >= 8;
  const double work =
      elements / arch.sms * family.number("millicycles") / 1000 * family.factor("fp64_percent", is_wide);
  return family.estimate((is_wide ? family.cycles_of("fp64_nanoseconds") : 0) +
                         overlapped(work, family.memory(bytes * routine.accesses, bytes * routine.arrays)));
}

Estimate estimate_of(const Gemm& gemm, const Arch& arch) {
  const int bytes = bytes_of(gemm.math);
  if (gemm.n == 1 && bytes > 1)
    return estimate_of(Sweep{gemm.transposes_a ? "gemv_t" : "gemv_n", gemm.m * gemm.k * gemm.batch, bytes}, arch);

  const Family family(arch, "gemm." + family_of(gemm));
  const Product product{.math = gemm.math,
                        .m = static_cast<double>(gemm.m),
                        .n = static_cast<double>(gemm.n),
                        .k = static_cast<double>(gemm.k),
                        .batch = static_cast<double>(gemm.batch),
                        .operand_bytes = bytes * family.factor("plain_a_percent", !gemm.transposes_a) *
                                         family.factor("transposed_b_percent", gemm.transposes_b) *
                                         family.factor("odd_percent", gemm.alignment <= 2) *
                                         family.factor("epilogue_percent", gemm.has_epilogue),
                        .result_bytes = gemm.result_bytes * family.factor("add_percent", gemm.adds) *
                                        family.factor("gelu_percent", gemm.has_gelu)};
  constexpr std::array kSides = {16, 32, 64, 128, 192, 256};
  const double operands = product.batch * (product.m + product.n) * product.k * bytes;
  const double result = product.batch * product.m * product.n * gemm.result_bytes;
  return family.estimate(overlapped(family.tiled(product, kSides, kSides),
                                    family.memory(operands + result * (gemm.adds ? 2 : 1), operands + result)));
}

}  // namespace smsp::estimates
