// Calls cuBLAS, cuBLASLt and cuRAND. blas.txt is what it prints on an H100.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_fp8.h>
#include <curand.h>

#include <cstdint>
#include <string>

#include "arrays.hpp"

namespace {

cublasHandle_t handle;
constexpr cublasOperation_t kN = CUBLAS_OP_N, kT = CUBLAS_OP_T, kC = CUBLAS_OP_C;
constexpr float kTwo = 2, kMinusOne = -1, kOne = 1, kZero = 0;

void products() {
  const Array<float> a(4000), b(4000), c(4000);
  for (const cublasOperation_t first : {kN, kT}) {
    for (const cublasOperation_t second : {kN, kT})
      show("Sgemm", cublasSgemm(handle, first, second, 19, 23, 29, &kTwo, a, 31, b, 37, &kMinusOne, c, 21), c);
  }
  show("Sgemm_64", cublasSgemm_64(handle, kN, kN, 5, 6, 7, &kTwo, a, 5, b, 7, &kZero, c, 5), c);
  show("Sgemm with no k", cublasSgemm(handle, kN, kN, 9, 9, 0, &kTwo, a, 9, b, 1, &kTwo, c, 9), c);
  show("Sgemm with no m", cublasSgemm(handle, kN, kN, 0, 9, 9, &kTwo, a, 1, b, 9, &kTwo, c, 1), c);
  cudaMemset(c, 0xff, 64 * sizeof(float));
  show("Sgemm over NaN", cublasSgemm(handle, kN, kN, 8, 8, 8, &kTwo, a, 8, b, 8, &kZero, c, 8), c);
  show("SgemmStridedBatched",
       cublasSgemmStridedBatched(handle, kT, kN, 8, 9, 10, &kTwo, a, 11, 100, b, 10, 0, &kOne, c, 8, 90, 5), c);

  const float* places[6] = {a.data + 500, a.data, b.data + 7, b.data + 900, c.data + 2000, c.data + 3};
  float** table = nullptr;
  cudaMalloc(reinterpret_cast<void**>(&table), sizeof places);
  cudaMemcpy(table, places, sizeof places, cudaMemcpyHostToDevice);
  show("SgemmBatched",
       cublasSgemmBatched(handle, kN, kT, 8, 9, 10, &kTwo, table, 8, table + 2, 9, &kOne, table + 4, 8, 2), c);

  const Array<double> da(4000), db(4000), dc(4000);
  const double numbers[] = {2, -1, 1, 3};
  show("Dgemm", cublasDgemm(handle, kN, kT, 19, 23, 29, numbers, da, 31, db, 37, numbers + 1, dc, 21), dc);
  const auto z = [](const double* pair) { return reinterpret_cast<cuDoubleComplex*>(const_cast<double*>(pair)); };
  show("Zgemm", cublasZgemm(handle, kC, kT, 9, 8, 7, z(numbers), z(da), 10, z(db), 11, z(numbers + 2), z(dc), 12), dc);
  const cuComplex scales[] = {{1, 2}, {0, 0}};
  const auto complex = [](float* pair) { return reinterpret_cast<cuComplex*>(pair); };
  show("Cgemm", cublasCgemm(handle, kN, kC, 9, 8, 7, scales, complex(a), 10, complex(b), 11, scales + 1, complex(c), 9),
       c);

  const Array<__half> ha(4096), hb(4096), hc(4096);
  const __half halves[] = {2.0F, -1.0F};
  show("Hgemm", cublasHgemm(handle, kT, kN, 32, 24, 16, halves, ha, 16, hb, 16, halves + 1, hc, 32), hc);
  show("GemmEx from FP16 to FP32",
       cublasGemmEx(handle, kN, kN, 32, 24, 64, &kTwo, ha, CUDA_R_16F, 32, hb, CUDA_R_16F, 64, &kOne, c, CUDA_R_32F, 32,
                    CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
       c);
  const Array<__nv_bfloat16> ba(4096, 0, 9), bb(4096, 0, 9), bc(4096);
  show("GemmStridedBatchedEx rounds to BF16",
       cublasGemmStridedBatchedEx(handle, kT, kN, 16, 16, 64, &kOne, ba, CUDA_R_16BF, 64, 1024, bb, CUDA_R_16BF, 64,
                                  1024, &kZero, bc, CUDA_R_16BF, 16, 256, 3, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
       bc);
  const Array<std::int8_t> ia(4096, -100, 100), ib(4096, -100, 100);
  const Array<int> ic(4096);
  const int one = 1;
  show("GemmEx on INT8",
       cublasGemmEx(handle, kT, kN, 32, 24, 64, &one, ia, CUDA_R_8I, 64, ib, CUDA_R_8I, 64, &one, ic, CUDA_R_32I, 32,
                    CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
       ic);

  show("a negative size", cublasSgemm(handle, kN, kN, -1, 9, 9, &kTwo, a, 9, b, 9, &kTwo, c, 9));
  show("a short lda", cublasSgemm(handle, kN, kN, 9, 9, 9, &kTwo, a, 8, b, 9, &kTwo, c, 9));
  show("a short ldb", cublasSgemm(handle, kN, kT, 4, 9, 4, &kTwo, a, 4, b, 8, &kTwo, c, 9));
  show("a short ldc", cublasSgemm(handle, kN, kN, 9, 9, 9, &kTwo, a, 9, b, 9, &kTwo, c, 8));
  show("no handle", cublasSgemm(nullptr, kN, kN, 9, 9, 9, &kTwo, a, 9, b, 9, &kTwo, c, 9));
  show("unlike operands", cublasGemmEx(handle, kN, kN, 8, 8, 8, &kTwo, ha, CUDA_R_16F, 8, b, CUDA_R_32F, 8, &kOne, c,
                                       CUDA_R_32F, 8, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void vectors() {
  const Array<float> a(4000), x(400, -9, 9), y(400);
  show("Sgemv", cublasSgemv(handle, kN, 19, 23, &kTwo, a, 31, x, 2, &kMinusOne, y, 3), y);
  show("Sgemv, transposed and backwards", cublasSgemv(handle, kT, 19, 23, &kTwo, a, 31, x, -2, &kZero, y, -1), y);
  show("Sger", cublasSger(handle, 19, 23, &kTwo, x, 1, y, 2, a, 20), a);
  const Array<float> sum(4000);
  show("Sgeam", cublasSgeam(handle, kT, kN, 9, 13, &kTwo, a, 20, &kMinusOne, x, 9, sum, 11), sum);
  show("Sgeam as a transpose", cublasSgeam(handle, kT, kN, 9, 13, &kOne, a, 20, &kZero, nullptr, 9, sum, 9), sum);
  show("Saxpy", cublasSaxpy(handle, 100, &kTwo, x, 3, y, -2), y);
  show("Sscal", cublasSscal(handle, 100, &kTwo, y, 3), y);
  show("Sscal backwards does nothing", cublasSscal(handle, 100, &kTwo, y, -1), y);
  show("Scopy", cublasScopy(handle, 50, x, 1, y, 4), y);
  show("Sswap", cublasSswap(handle, 70, x, 2, y, 1), x);
  show("its other side", 0, y);

  float number = 0;
  int place = 0;
  cublasSdot(handle, 130, x, 3, y, 1, &number);
  std::printf("Sdot: %g\n", number);
  cublasSasum(handle, 130, x, 2, &number);
  std::printf("Sasum: %g\n", number);
  cublasSnrm2(handle, 130, x, 2, &number);
  std::printf("Snrm2: ~ %g\n", number);
  cublasSdot(handle, 0, x, 1, y, 1, &number);
  std::printf("Sdot of nothing: %g\n", number);
  cublasIsamax(handle, 130, x, 3, &place);
  std::printf("Isamax: %d\n", place);
  cublasIsamin(handle, 130, x, 3, &place);
  std::printf("Isamin: %d\n", place);
  const Array<__half> h(100);
  __half half = 0;
  cublasDotEx(handle, 50, h, CUDA_R_16F, 1, h.data + 50, CUDA_R_16F, 1, &half, CUDA_R_16F, CUDA_R_32F);
  std::printf("DotEx: %g\n", static_cast<float>(half));
  const Array<double> pairs(100);
  const auto* const complex = reinterpret_cast<cuDoubleComplex*>(pairs.data);
  cuDoubleComplex product{};
  cublasZdotc(handle, 20, complex, 1, complex + 20, 1, &product);
  std::printf("Zdotc: %g %g\n", product.x, product.y);

  const Array<float> scalars(2);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  show("Sdot to the device", cublasSdot(handle, 5, x, 1, y, 1, scalars), scalars);
  show("Saxpy by that", cublasSaxpy(handle, 100, scalars, x, 1, y, 1), y);
  cudaMemset(scalars.data + 1, 0, sizeof(float));
  cudaMemset(sum, 0xff, 16 * sizeof(float));
  show("Sgemm over NaN by those", cublasSgemm(handle, kN, kN, 4, 4, 4, scalars, x, 4, x, 4, scalars + 1, sum, 4), sum);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);

  float host[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  show("SetVector", cublasSetVector(4, sizeof(float), host, 3, y, 2), y);
  show("SetMatrix", cublasSetMatrix(2, 3, sizeof(float), host, 4, y, 5), y);
  cublasGetMatrix(3, 2, sizeof(float), y, 5, host, 6);
  std::printf("GetMatrix: %g %g %g\n", host[2], host[3], host[7]);
}

void graph() {
  const Array<float> a(64, -1, 1), c(64);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamCreate(&stream);
  cublasSetStream(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  const int status = cublasSgemm(handle, kN, kN, 8, 8, 8, &kOne, a, 8, a, 8, &kTwo, c, 8);
  cudaStreamEndCapture(stream, &graph);
  show("a captured call", status, c);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  show("its graph, twice", cudaGraphLaunch(ready, stream), c);
  cublasSetStream(handle, nullptr);
}

/// D is 32 by 16, and k is 48.
struct Matmul {
  Matmul(cudaDataType from, cudaDataType to, bool is_a_turned = true, bool is_b_turned = false) {
    cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set(CUBLASLT_MATMUL_DESC_TRANSA, is_a_turned ? kT : kN).set(CUBLASLT_MATMUL_DESC_TRANSB, is_b_turned ? kT : kN);
    cublasLtMatrixLayoutCreate(&a, from, is_a_turned ? 48 : 32, is_a_turned ? 32 : 48, 64);
    cublasLtMatrixLayoutCreate(&b, from, is_b_turned ? 16 : 48, is_b_turned ? 48 : 16, 48);
    cublasLtMatrixLayoutCreate(&d, to, 32, 16, 32);
  }

  template <class Value>
  Matmul& set(cublasLtMatmulDescAttributes_t attribute, Value value) {
    cublasLtMatmulDescSetAttribute(operation, attribute, &value, sizeof value);
    return *this;
  }

  int operator()(const void* of_a, const void* of_b, float beta, const void* of_c, void* of_d) const {
    static const Array<char> workspace(1 << 20);
    const std::size_t bytes = workspace.size;
    const float alpha = 0.125;
    cublasLtHandle_t light = nullptr;
    cublasLtMatmulPreference_t preference = nullptr;
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    cublasLtCreate(&light);
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
    const int status = cublasLtMatmulAlgoGetHeuristic(light, operation, a, b, d, d, preference, 1, &best, &found);
    if (found != 1) return 100 + status;
    return cublasLtMatmul(light, operation, &alpha, of_a, a, of_b, b, &beta, of_c, d, of_d, d, &best.algo, workspace,
                          bytes, nullptr);
  }

  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t a = nullptr, b = nullptr, d = nullptr;
};

void epilogues() {
  const Array<__half> a(8192), b(8192), c(2048), d(2048), bias(32), kept(2048), gradient(32);
  const auto with = [&](cublasLtEpilogue_t epilogue, const void* vector, bool is_a_turned = true,
                        bool is_b_turned = false) {
    return Matmul(CUDA_R_16F, CUDA_R_16F, is_a_turned, is_b_turned)
        .set(CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)
        .set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, vector)
        .set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, kept.data)
        .set(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, std::int64_t{128});
  };
  show("Matmul", Matmul(CUDA_R_16F, CUDA_R_16F)(a, b, 2, c, d), d);
  show("BIAS", with(CUBLASLT_EPILOGUE_BIAS, bias)(a, b, 1, c, d), d);
  show("GELU_AUX_BIAS", with(CUBLASLT_EPILOGUE_GELU_AUX_BIAS, bias)(a, b, 0, d, d), d, false);
  show("what it kept", 0, kept);
  show("DGELU", with(CUBLASLT_EPILOGUE_DGELU, nullptr, false)(a, b, 0, d, d), d, false);
  show("DGELU_BGRAD", with(CUBLASLT_EPILOGUE_DGELU_BGRAD, gradient, false)(a, b, 0, d, d), gradient, false);
  const Array<__half> of_a(32), of_b(16);
  show("BGRADA", with(CUBLASLT_EPILOGUE_BGRADA, of_a, false, true)(a, b, 0, d, d), of_a);
  show("BGRADB", with(CUBLASLT_EPILOGUE_BGRADB, of_b, false, true)(a, b, 0, d, d), of_b);

  const Array<__half> out(2048);
  const Matmul batched(CUDA_R_16F, CUDA_R_16F);
  const int count = 2;
  for (const auto& [layout, apart] : {std::pair(batched.a, 4096L), {batched.b, 1024L}, {batched.d, 512L}}) {
    cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count);
    cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &apart, sizeof apart);
  }
  show("a batch", batched(a, b, 1, c, out), out);
  const Matmul by_rows(CUDA_R_16F, CUDA_R_16F);
  const cublasLtOrder_t order = CUBLASLT_ORDER_ROW;
  for (const cublasLtMatrixLayout_t layout : {by_rows.a, by_rows.b, by_rows.d})
    cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  show("row by row", by_rows(a, b, 1, c, out), out);
  show("an attribute of the wrong size",
       cublasLtMatmulDescSetAttribute(by_rows.operation, CUBLASLT_MATMUL_DESC_TRANSA, &order, 2));
  Matmul unfit(CUDA_R_16F, CUDA_R_16F);
  show("sizes that do not fit", unfit.set(CUBLASLT_MATMUL_DESC_TRANSA, kN)(a, b, 1, c, out));

  const Array<__nv_fp8_e4m3> ea(8192), eb(8192);
  const Array<float> scales(64, 2, 4), wide(512);
  Matmul scaled(CUDA_R_8F_E4M3, CUDA_R_32F);
  scaled.set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scales.data).set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales + 32);
  show("FP8 with scales", scaled(ea, eb, 0, wide, wide), wide);
}

void random_numbers() {
  const Array<float> floats(20000);
  const Array<double> doubles(20000);
  for (const curandRngType_t kind : {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    curandGenerator_t generator = nullptr;
    curandCreateGenerator(&generator, kind);
    curandSetPseudoRandomGeneratorSeed(generator, 1234);
    show("GenerateUniform", curandGenerateUniform(generator, floats, 10001), floats, false);
    show("the next ones", curandGenerateUniform(generator, floats, 20000), floats);
    curandSetGeneratorOffset(generator, 0);
    show("GenerateNormal", curandGenerateNormal(generator, floats, 20000, 1, 2), floats, false);
    curandSetGeneratorOffset(generator, 0);
    show("GenerateUniformDouble", curandGenerateUniformDouble(generator, doubles, 20000), doubles);
    curandSetGeneratorOffset(generator, 0);
    show("GenerateNormalDouble", curandGenerateNormalDouble(generator, doubles, 20000, 1, 2), doubles, false);
    show("an odd number of them", curandGenerateNormal(generator, floats, 7, 0, 1));
    curandDestroyGenerator(generator);
  }
}

}  // namespace

int main() {
  show("Create", cublasCreate(&handle));
  products();
  vectors();
  graph();
  epilogues();
  random_numbers();
  std::printf("%s\n", cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE));
  show("Destroy", cublasDestroy(handle));
}
