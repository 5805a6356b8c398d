#include "cupti/libraries.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace smsp::record {
namespace {

void* open_driver() {
  void* handle = dlopen("libcuda.so.1", RTLD_LAZY);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

void* open_cupti(const std::vector<std::string>& folders) {
  const std::vector<std::string> names = {"libcupti.so.13", "libcupti.so.12"};
  for (const std::string& name : names) {
    if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return handle;
  }
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) paths.push_back((folder + '/').append(name));
  }
  paths.insert(paths.end(), names.begin(), names.end());
  for (const std::string& path : paths) {
    if (void* handle = dlopen(path.c_str(), RTLD_LAZY)) return handle;
  }
  throw std::runtime_error("libcupti.so of CUDA 12 or 13 was not found; add its folder to LD_LIBRARY_PATH");
}

}  // namespace

void* SharedLibrary::find(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) throw std::runtime_error(std::string(name) + " is missing; it came with CUDA 12.4's driver");
  return function;
}

Driver::Driver() : SharedLibrary(open_driver()) {}

Cupti::Cupti(const std::vector<std::string>& folders) : SharedLibrary(open_cupti(folders)) {}

}  // namespace smsp::record
