// The driver's calls on contexts. Other calls work without a current one, where a GPU would turn them down.
#include "stand_in/contexts.hpp"

#include <atomic>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "stand_in/arrays.hpp"
#include "stand_in/host.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/properties.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

namespace smsp::record {
namespace {

struct Context {
  static constexpr cudaError_t kBadHandle = cudaErrorDeviceUninitialized;

  unsigned flags = 0;
};

struct Contexts {
  Context primary;
  std::atomic<bool> primary_is_active = false;
  int references = 0;
  std::map<std::thread::id, std::vector<CUcontext>> pushed_aside;
};

/// What a reset brings back to these values.
struct ContextSettings {
  std::map<CUlimit, std::size_t> limits = {
      {CU_LIMIT_STACK_SIZE, 1024},
      {CU_LIMIT_PRINTF_FIFO_SIZE, 8650752},
      {CU_LIMIT_MALLOC_HEAP_SIZE, 8 << 20},
      {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 2048},
      {CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 64},
      {CU_LIMIT_PERSISTING_L2_CACHE_SIZE, device().capability >= 80 ? device().l2_bytes / 16 * 3 : 0}};
  CUfunc_cache cache = CU_FUNC_CACHE_PREFER_NONE;
};

thread_local CUcontext context_of_thread = nullptr;

Handle primary_context() { return {&lasting<Contexts>().primary}; }

Context& context_at(CUcontext handle) {
  return handle == primary_context().object ? lasting<Contexts>().primary : object_at<Context>(handle);
}

std::vector<CUcontext>& pushed_aside() { return lasting<Contexts>().pushed_aside[std::this_thread::get_id()]; }

std::size_t& limit_of(CUlimit limit) {
  auto& limits = lasting<ContextSettings>().limits;
  require(limit < CU_LIMIT_MAX);
  require(limits.contains(limit), cudaErrorUnsupportedLimit);
  return limits[limit];
}

/// What the contexts have made goes with the last of them.
void reset_if_unused() {
  if (lasting<Contexts>().primary_is_active || !live<Context>().empty()) return;
  synchronise_device();
  forget_all<Executable>();
  forget_all<Event>();
  forget_all<Stream>();
  forget_all<Array>();
  forget_all<MipmappedArray>();
  release_all();
  reset_modules();
  lasting<ContextSettings>() = {};
}

}  // namespace

CUcontext current_context() { return context_of_thread; }

void use_primary_context() {
  if (context_of_thread == nullptr) context_of_thread = primary_context();
  if (context_of_thread == primary_context().object) lasting<Contexts>().primary_is_active = true;
}

}  // namespace smsp::record

using namespace smsp::record;

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice ordinal) {
  return on_device(ordinal, [&] {
    result(context) = primary_context();
    lasting<Contexts>().primary_is_active = true;
    ++lasting<Contexts>().references;
  });
}

/// The runtime holds a reference of its own, which is not counted, so the context stays.
CUresult cuDevicePrimaryCtxRelease(CUdevice ordinal) {
  return on_device(ordinal, [] {
    require(lasting<Contexts>().references > 0, cudaErrorDeviceUninitialized);
    --lasting<Contexts>().references;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice ordinal) {
  return on_device(ordinal, [] {
    lasting<Contexts>().primary_is_active = false;
    reset_if_unused();
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice ordinal, unsigned flags) {
  return on_device(ordinal, [&] {
    require((flags & ~CU_CTX_FLAGS_MASK) == 0);
    lasting<Contexts>().primary.flags = flags;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice ordinal, unsigned* flags, int* is_active) {
  return on_device(ordinal, [&] {
    result(flags) = lasting<Contexts>().primary.flags;
    result(is_active) = lasting<Contexts>().primary_is_active ? 1 : 0;
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice ordinal) {
  return on_device(ordinal, [&] {
    result(context) = keep_new(Context{flags});
    checked(cuCtxPushCurrent(*context));
  });
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam*, int affinities, unsigned flags, CUdevice ordinal) {
  return affinities > 0 ? CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY : cuCtxCreate_v2(context, flags, ordinal);
}

CUresult create_context(CUcontext* context, const void*, unsigned flags, CUdevice ordinal) asm("cuCtxCreate_v4");
CUresult create_context(CUcontext* context, const void*, unsigned flags, CUdevice ordinal) {
  return cuCtxCreate_v2(context, flags, ordinal);
}

CUresult cuCtxDestroy(CUcontext context) {
  return driver_api([&] {
    destroy<Context>(context);
    if (context == context_of_thread) checked(cuCtxPopCurrent(nullptr));
    reset_if_unused();
  });
}

CUresult cuCtxDetach(CUcontext context) { return cuCtxDestroy(context); }

CUresult cuCtxPushCurrent(CUcontext context) {
  return driver_api([&] {
    context_at(context);
    pushed_aside().push_back(std::exchange(context_of_thread, context));
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return driver_api([&] {
    require(context_of_thread != nullptr, Context::kBadHandle);
    give(context, std::exchange(context_of_thread, nullptr));
    if (pushed_aside().empty()) return;
    context_of_thread = pushed_aside().back();
    pushed_aside().pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driver_api([&] {
    if (context != nullptr) context_at(context);
    context_of_thread = context;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driver_api([&] { result(context) = context_of_thread; });
}

CUresult cuCtxGetDevice_v2(CUdevice* ordinal, CUcontext context) {
  return driver_api([&] {
    context_at(context != nullptr ? context : context_of_thread);
    result(ordinal) = 0;
  });
}

CUresult cuCtxGetDevice(CUdevice* ordinal) { return cuCtxGetDevice_v2(ordinal, nullptr); }

CUresult cuCtxGetFlags(unsigned* flags) {
  return driver_api([&] { result(flags) = context_at(context_of_thread).flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return driver_api([&] { context_at(context_of_thread).flags = flags; });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return driver_api([&] { result(id) = address_of(&context_at(context != nullptr ? context : context_of_thread)); });
}

CUresult cuCtxGetApiVersion(CUcontext, unsigned* version) {
  constexpr unsigned kSinceAddressesHave64Bits = 3020;
  return driver_api([&] { result(version) = kSinceAddressesHave64Bits; });
}

CUresult cuCtxSynchronize() { return driver_api(synchronise_device); }
CUresult cuCtxSynchronize_v2(CUcontext) { return cuCtxSynchronize(); }

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return driver_api([&] { result(value) = limit_of(limit); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return driver_api([&] {
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) ask("heap", value);
    limit_of(limit) = value;
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return driver_api([&] { result(preference) = lasting<ContextSettings>().cache; });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return driver_api([&] { lasting<ContextSettings>().cache = preference; });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  return driver_api([&] { result(banks) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE; });
}

// Banks have had one size since sm_50, and no line persists in the simulated L2.
CUresult cuCtxSetSharedMemConfig(CUsharedconfig) { return CUDA_SUCCESS; }
CUresult cuCtxResetPersistingL2Cache() { return CUDA_SUCCESS; }

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  give(least, 0);
  give(greatest, kGreatestPriority);
  return CUDA_SUCCESS;
}
}
