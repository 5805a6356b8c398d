#include "cupti/origins.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <filesystem>
#include <span>

namespace smsp::record {
namespace {

struct ClosedLibrary {
  std::string_view file;  ///< how the names of its shared objects start
  std::string_view name;
};

constexpr auto kClosedLibraries =
    std::to_array<ClosedLibrary>({{"libcublas", "cuBLAS"},     {"libcudensitymat", "cuQuantum"},
                                  {"libcudnn", "cuDNN"},       {"libcudss", "cuDSS"},
                                  {"libcufft", "cuFFT"},       {"libcufile", "cuFile"},
                                  {"libcurand", "cuRAND"},     {"libcusolver", "cuSOLVER"},
                                  {"libcusparse", "cuSPARSE"}, {"libcustatevec", "cuQuantum"},
                                  {"libcutensor", "cuTENSOR"}, {"libnpp", "NPP"},
                                  {"libnvblas", "cuBLAS"},     {"libnvcomp", "nvCOMP"},
                                  {"libnvcuvid", "NVDEC"},     {"libnvidia-encode", "NVENC"},
                                  {"libnvinfer", "TensorRT"},  {"libnvjpeg", "nvJPEG"},
                                  {"libnvoptix", "OptiX"},     {"libnvtiff", "nvTIFF"}});

/// The innermost, where one library calls another.
std::string_view closed_library_among_callers() {
  constexpr int kMostFrames = 64;
  std::array<void*, kMostFrames> frames{};
  for (const void* frame : std::span(frames.data(), backtrace(frames.data(), kMostFrames))) {
    Dl_info object{};
    if (dladdr(frame, &object) == 0) continue;
    const std::string file = std::filesystem::path(object.dli_fname).filename();
    for (const ClosedLibrary& library : kClosedLibraries) {
      if (file.starts_with(library.file)) return library.name;
    }
  }
  return {};
}

}  // namespace

std::string_view Origins::of_call(const KernelCall& call) {
  const std::pair key(call.handle, call.launch.kernel);
  std::unique_lock lock(mutex_);
  if (const auto known = by_handle_.find(key); known != by_handle_.end()) return known->second;
  // dladdr takes the loader's lock, under which another thread may be running a constructor that launches.
  lock.unlock();
  const std::string_view library = closed_library_among_callers();
  lock.lock();
  if (!library.empty()) by_name_[call.launch.kernel] = library;
  return by_handle_[key] = library;
}

std::string_view Origins::of_node(const KernelCall& call) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = by_name_.find(call.launch.kernel); known != by_name_.end()) return known->second;
  }
  return of_call(call);
}

}  // namespace smsp::record
