// How a program finds the driver's calls by their names.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/lacking.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

/// The release that brought a revision, as cudaTypedefs.h has it. Those not listed are older than CUDA 12.
int first_release_of(const std::string& name) {
  constexpr auto kReleases = std::to_array<std::pair<std::string_view, int>>({
      {"cuCtxCreate_v4", 12050},
      {"cuCtxGetDevice_v2", 13000},
      {"cuCtxSynchronize_v2", 13000},
      {"cuEventElapsedTime_v2", 12080},
      {"cuGetProcAddress_v2", 12000},
      {"cuGraphAddDependencies_v2", 12030},
      {"cuGraphAddNode_v2", 12030},
      {"cuGraphGetEdges_v2", 12030},
      {"cuGraphNodeGetDependencies_v2", 12030},
      {"cuGraphNodeGetDependentNodes_v2", 12030},
      {"cuGraphRemoveDependencies_v2", 12030},
      {"cuLaunchHostFunc_v2", 13020},
      {"cuMemAdvise_v2", 12020},
      {"cuMemPrefetchAsync_v2", 12020},
      {"cuMemcpy3DBatchAsync_v2", 13000},
      {"cuMemcpyBatchAsync_v2", 13000},
      {"cuStreamGetCaptureInfo_v3", 12030},
      {"cuStreamGetCtx_v2", 12050},
      {"cuStreamUpdateCaptureDependencies_v2", 12030},
  });
  const auto* found = std::ranges::find(kReleases, name, &std::pair<std::string_view, int>::first);
  return found != kReleases.end() ? found->second : 0;
}

void* own_symbol(const std::string& name) {
  static void* const library = [] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&own_symbol), &self);
    return dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  return name.starts_with("cu") && !name.starts_with("cuda") ? dlsym(library, name.c_str()) : nullptr;
}

void* entry_point(const std::string& call, int release, bool is_per_thread) {
  for (const char* revision : {"_v4", "_v3", "_v2", ""}) {
    const std::string name = call + revision;
    if (own_symbol(name) == nullptr || first_release_of(name) > release) continue;
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* twin = is_per_thread ? own_symbol(name + suffix) : nullptr) return twin;
    }
    return own_symbol(name);
  }
  return nullptr;
}

}  // namespace

extern "C" {

CUresult cuGetProcAddress_v2(const char* name, void** function, int release, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* status) {
  return driver_api([&] {
    const bool is_per_thread = flags == CU_GET_PROC_ADDRESS_DEFAULT
                                   ? uses_per_thread_stream()
                                   : flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    result(function) = entry_point(&result(name), release, is_per_thread);
    give(status, *function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  });
}

CUresult cuGetProcAddress(const char* name, void** function, int release, cuuint64_t flags) {
  const CUresult outcome = cuGetProcAddress_v2(name, function, release, flags, nullptr);
  return outcome == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : outcome;
}

/// These tables are not documented, so there are none. A copy of the real runtime asks for one as it starts, and each
/// of NVIDIA's libraries holds such a copy.
CUresult cuGetExportTable(const void** table, const CUuuid*) {
  const std::string file = file_of(__builtin_return_address(0));
  const auto is_one_of = [&](std::initializer_list<const char*> libraries) {
    return std::ranges::any_of(libraries, [&](const char* prefix) { return file.starts_with(prefix); });
  };
  // The compilers only look for the driver's cache, and a profiler reports that it cannot start.
  give(table, nullptr);
  if (is_one_of({"libnvrtc", "libnvJitLink", "libcupti"})) return CUDA_ERROR_NOT_SUPPORTED;
  const std::string or_use_a_gpu = ", or record the program on a GPU with smsp capture";
  if (is_one_of({"libcu", "libnccl", "libnpp", "libnv"}))
    stop(file + " needs a real driver; leave out the calls to that library" + or_use_a_gpu);
  stop(file + " holds a static CUDA runtime, which needs a real driver. Build it again with the shared one:\n" +
       "  export NVCC_APPEND_FLAGS='-cudart shared'      for nvcc, make or any script\n" +
       "  cmake -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared ...  for CMake, which links without nvcc\n" +
       "Or record the program on a GPU with smsp capture.");
}
}
