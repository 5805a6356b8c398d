// The libraries of which smsp has only the handles, since many a program makes those and never uses them. Nothing here
// needs their headers: each status is an int, and 0 is success.
#include <driver_types.h>

namespace {

int make_idle_handle(void** handle) {
  static char nothing = 0;
  if (handle == nullptr) return 3;  // CUSPARSE_STATUS_INVALID_VALUE, and the same in cuSOLVER
  *handle = &nothing;
  return 0;
}

}  // namespace

#define SMSP_IDLE_HANDLE(library)                                                    \
  extern "C" int library##Create(void** handle) { return make_idle_handle(handle); } \
  extern "C" int library##Destroy(void*) { return 0; }                               \
  extern "C" int library##SetStream(void*, cudaStream_t) { return 0; }

SMSP_IDLE_HANDLE(cusparse)
SMSP_IDLE_HANDLE(cusolverDn)
SMSP_IDLE_HANDLE(cusolverSp)

extern "C" {

int cufftCreate(int* plan) {
  if (plan == nullptr) return 4;  // CUFFT_INVALID_VALUE
  *plan = 1;
  return 0;
}
int cufftDestroy(int) { return 0; }
int cufftSetStream(int, cudaStream_t) { return 0; }
}
