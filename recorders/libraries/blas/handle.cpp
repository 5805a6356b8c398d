#include "libraries/blas/handle.hpp"

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

namespace smsp::libraries {
namespace {

struct StatusWords {
  cublasStatus_t status;
  const char* name;
  const char* text;
};

StatusWords words_of(cublasStatus_t status) {
#define SMSP_STATUS(name, text) \
  StatusWords { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text }
  constexpr std::array kAll = {SMSP_STATUS(SUCCESS, "success"),
                               SMSP_STATUS(NOT_INITIALIZED, "the library was not initialized"),
                               SMSP_STATUS(ALLOC_FAILED, "an allocation failed"),
                               SMSP_STATUS(INVALID_VALUE, "a parameter has an invalid value"),
                               SMSP_STATUS(MAPPING_ERROR, "an access to the GPU's memory failed"),
                               SMSP_STATUS(EXECUTION_FAILED, "the call failed on the GPU"),
                               SMSP_STATUS(NOT_SUPPORTED, "the call is not supported"),
                               SMSP_STATUS(INTERNAL_ERROR, "an internal error")};
  const auto* const found = std::ranges::find(kAll, status, &StatusWords::status);
  return found != kAll.end() ? *found : kAll.back();
}

/// The program gets the major version that it was linked with.
int blas_version() { return dlopen("libcublasLt.so.12", RTLD_LAZY | RTLD_NOLOAD) != nullptr ? 120901 : 130100; }

cublasStatus_t get_blas_property(libraryPropertyType type, int* value) {
  if (value == nullptr || type > PATCH_LEVEL) return CUBLAS_STATUS_INVALID_VALUE;
  *value = blas_version() / (type == MAJOR_VERSION ? 10000 : type == MINOR_VERSION ? 100 : 1) % 100;
  return CUBLAS_STATUS_SUCCESS;
}

template <class Setting>
cublasStatus_t get_setting(cublasHandle_t handle, Setting Blas::*setting, Setting* value) {
  return blas_api(handle, [&](Blas& blas) {
    expect(value != nullptr, CUBLAS_STATUS_INVALID_VALUE);
    *value = blas.*setting;
  });
}

/// With no stream it returns when the copy is done.
cublasStatus_t copy_matrix(std::int64_t rows, std::int64_t columns, std::int64_t bytes, const void* from,
                           std::int64_t from_leading, void* to, std::int64_t to_leading,
                           std::optional<cudaStream_t> stream = std::nullopt) {
  if (rows < 0 || columns < 0 || bytes <= 0 || from_leading <= 0 || to_leading <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  if (rows == from_leading && rows == to_leading) {
    from_leading = to_leading = rows *= columns;
    columns = 1;
  }
  const std::size_t width = rows * bytes;
  const std::size_t from_pitch = from_leading * bytes;
  const std::size_t to_pitch = to_leading * bytes;
  const cudaError_t error =
      columns == 1 ? (stream ? cudaMemcpyAsync(to, from, width, cudaMemcpyDefault, *stream)
                             : cudaMemcpy(to, from, width, cudaMemcpyDefault))
      : stream     ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns, cudaMemcpyDefault, *stream)
                   : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, columns, cudaMemcpyDefault);
  return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

}  // namespace

void Blas::queue(const Algebra& algebra, const char* function, const estimates::Shape& shape) const {
  const std::string name = function;
  algebra.queue("cuBLAS", name.substr(0, name.find('_')), shape, stream);
}

cublasStatus_t blas_api(const std::function<void()>& body) {
  return static_cast<cublasStatus_t>(library_api(CUBLAS_STATUS_EXECUTION_FAILED, body));
}

cublasStatus_t blas_api(cublasHandle_t handle, const std::function<void(Blas&)>& body) {
  return blas_api([&] { body(*object_of<Blas>(handle)); });
}

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return blas_api([&] {
    expect(handle != nullptr, CUBLAS_STATUS_INVALID_VALUE);
    *handle = record::keep_new(Blas{});
  });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return blas_api(handle, [&](Blas& blas) {
    if (blas.result != nullptr) cudaFree(blas.result);
    destroy_object<Blas>(handle);
  });
}

/// A handle of cuBLAS's also serves for cuBLASLt.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* lightHandle) {
  return cublasCreate_v2(reinterpret_cast<cublasHandle_t*>(lightHandle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
  return cublasDestroy_v2(reinterpret_cast<cublasHandle_t>(lightHandle));
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = blas_version();
  return CUBLAS_STATUS_SUCCESS;
}
size_t cublasLtGetVersion() { return blas_version(); }
cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) { return get_blas_property(type, value); }
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) { return get_blas_property(type, value); }

const char* cublasGetStatusName(cublasStatus_t status) { return words_of(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return words_of(status).text; }
const char* cublasLtGetStatusName(cublasStatus_t status) { return words_of(status).name; }
const char* cublasLtGetStatusString(cublasStatus_t status) { return words_of(status).text; }

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* /*workspace*/, size_t /*workspaceSizeInBytes*/) {
  return blas_api(handle, [](Blas&) {});
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define SMSP_SETTING(name, Setting, member)                               \
  cublasStatus_t cublasSet##name(cublasHandle_t handle, Setting value) {  \
    return blas_api(handle, [&](Blas& blas) { blas.member = value; });    \
  }                                                                       \
  cublasStatus_t cublasGet##name(cublasHandle_t handle, Setting* value) { \
    return get_setting(handle, &Blas::member, value);                     \
  }
SMSP_SETTING(Stream_v2, cudaStream_t, stream)
SMSP_SETTING(PointerMode_v2, cublasPointerMode_t, pointer_mode)
SMSP_SETTING(MathMode, cublasMath_t, math_mode)
SMSP_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)
SMSP_SETTING(SmCountTarget, int, sm_count_target)

#define SMSP_COPIES(width, Int, way)                                                                                \
  cublasStatus_t cublas##way##Vector##width(Int n, Int bytes, const void* x, Int incx, void* y, Int incy) {         \
    return copy_matrix(1, n, bytes, x, incx, y, incy);                                                              \
  }                                                                                                                 \
  cublasStatus_t cublas##way##VectorAsync##width(Int n, Int bytes, const void* x, Int incx, void* y, Int incy,      \
                                                 cudaStream_t stream) {                                             \
    return copy_matrix(1, n, bytes, x, incx, y, incy, stream);                                                      \
  }                                                                                                                 \
  cublasStatus_t cublas##way##Matrix##width(Int m, Int n, Int bytes, const void* a, Int lda, void* b, Int ldb) {    \
    return copy_matrix(m, n, bytes, a, lda, b, ldb);                                                                \
  }                                                                                                                 \
  cublasStatus_t cublas##way##MatrixAsync##width(Int m, Int n, Int bytes, const void* a, Int lda, void* b, Int ldb, \
                                                 cudaStream_t stream) {                                             \
    return copy_matrix(m, n, bytes, a, lda, b, ldb, stream);                                                        \
  }
SMSP_BOTH_WIDTHS(SMSP_COPIES, Set)
SMSP_BOTH_WIDTHS(SMSP_COPIES, Get)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
}

}  // namespace smsp::libraries
