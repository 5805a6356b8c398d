#include "support/kernel_labels.hpp"

#include "catch.hpp"

namespace smsp {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("A kernel's label is its function, or the operation that the function wraps") {
  CHECK(kernel_label("void ns::(anonymous namespace)::saxpy<4>(float*, int)", 40) == "saxpy");
  CHECK(kernel_label("void cutlass::Kernel2<cutlass_80_sgemm_nn>(cutlass_80_sgemm_nn::Params)", 40) ==
        "cutlass_80_sgemm_nn");
  CHECK(kernel_label("void cutlass::device_kernel<my::enable_sm90<my::Attention<64>>>(my::Params)", 40) == "Attention");
  CHECK(kernel_label("void at::elementwise_kernel<128, at::gpu_kernel_impl<at::FillFunctor<float> > >(int)", 40) ==
        "elementwise_kernel<FillFunctor>");
  CHECK(kernel_label("void at::reduce_kernel<128, at::sum_functor<float> >(int)", 20) == "reduce<sum>");
  CHECK(kernel_label("Kernel(float*)", 40) == "Kernel");
  CHECK(kernel_label("a_function_with_a_long_name", 13) == "a_function...");
  CHECK(kernel_label("", 13).empty());
}

TEST_CASE("A name that is too long to demangle still gets its label") {
  const std::string start = "_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIN4cute1CILi";
  CHECK(kernel_labels(Names{start + "128EEES5_EEEvv", start + "64EEES5_EEEvv"}, 40) ==
        Names{"GemmUniversal<128>", "GemmUniversal<64>"});
  CHECK(kernel_label("_Z99999999999999999999999cut", 40).size() <= 40);
}

TEST_CASE("Labels tell kernels apart by the first words in which they differ") {
  CHECK(kernel_labels(Names{"void f<8, float>()", "void f<8, int>()", "void f<4, int>()", "g()", "void f<8, int>()"},
                      40) == Names{"f<8, float>", "f<8, int>", "f<4>", "g", "f<8, int>"});
  CHECK(kernel_labels(Names{"gemm_with_a_long_name_nn", "gemm_with_a_long_name_tn"}, 16) ==
        Names{"gemm_with...<nn>", "gemm_with...<tn>"});
  CHECK(kernel_labels(Names{"a::f()", "b::f()"}, 16) == Names{"f #1", "f #2"});
}

}  // namespace
}  // namespace smsp
