// Uses of the closed libraries whose outcome with no GPU is not that on one, or needs no stored result.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>
#include <string>

#include "arrays.hpp"

namespace {

constexpr int kSize = 16;
constexpr float kOne = 1, kZero = 0;

std::vector<float> product_with(cublasLtEpilogue_t epilogue, const float* a) {
  const Array<float> d(kSize * kSize);
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t square = nullptr;
  cublasLtCreate(&handle);
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
  cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, kSize, kSize, kSize);
  cublasLtMatmul(handle, operation, &kOne, a, square, a, square, &kZero, d, square, d, square, nullptr, nullptr, 0,
                 nullptr);
  return d.read();
}

/// Counts the numbers that ReLU and GELU give rightly.
void activations() {
  const Array<float> a(kSize * kSize, -1, 1);
  const std::vector<float> plain = product_with(CUBLASLT_EPILOGUE_DEFAULT, a);
  const std::vector<float> relu = product_with(CUBLASLT_EPILOGUE_RELU, a);
  const std::vector<float> gelu = product_with(CUBLASLT_EPILOGUE_GELU, a);
  int right = 0;
  for (int index = 0; index < a.size; ++index) {
    const float x = plain[index];
    right += relu[index] == std::max(x, 0.0F) && std::abs(gelu[index] - x * std::erfc(-x / std::sqrt(2)) / 2) < 1e-3;
  }
  std::printf("%d%s\n", right, *std::min_element(plain.begin(), plain.end()) < 0 ? ", some from negative ones" : "");
}

void large_product() {
  constexpr int kLarge = 4096;
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  float* a = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&a), 2 * kLarge * kLarge * sizeof(float));
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kLarge, kLarge, kLarge, &kOne, a, kLarge, a, kLarge, &kZero,
              a + kLarge * kLarge, kLarge);
}

void beyond_its_array() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  const Array<float> a(kSize * kSize);
  cublasSscal(handle, 1 << 20, &kZero, a, 1);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

void sparse() {
  cusparseHandle_t handle = nullptr;
  show("Create", cusparseCreate(&handle));
  cusparseXcoo2csr(handle, nullptr, 0, 0, nullptr, CUSPARSE_INDEX_BASE_ZERO);
  std::puts("went on");
}

}  // namespace

int main(int, char** words) {
  const std::string use = words[1];
  if (use == "activations") activations();
  if (use == "product") large_product();
  if (use == "beyond") beyond_its_array();
  if (use == "sparse") sparse();
}
