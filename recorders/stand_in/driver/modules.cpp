// The driver's calls that load and link code.
#include "stand_in/modules.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"

using namespace smsp::record;

namespace {

struct Link {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  std::vector<std::pair<CUjitInputType, std::string>> inputs;  ///< with their blobs
  std::string cubin;
};

std::string bytes_of_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  require(file.is_open(), cudaErrorFileNotFound);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

/// Programs print these logs without asking whether anything was written to them.
void empty_logs(unsigned count, const CUjit_option* options, void** values) {
  for (unsigned index = 0; index < count; ++index) {
    const bool is_log = options[index] == CU_JIT_INFO_LOG_BUFFER || options[index] == CU_JIT_ERROR_LOG_BUFFER;
    if (is_log) give(static_cast<char*>(values[index]), '\0');
    if (options[index] == CU_JIT_WALL_TIME) values[index] = nullptr;
  }
}

template <class Opaque>
CUresult load_bytes(Opaque* handle, const std::function<std::string()>& read) {
  return driver_api([&] { result(handle) = Handle{&load_module(read())}; });
}

template <class Opaque>
CUresult find_kernel(Opaque* kernel, const void* module, const char* name) {
  return driver_api([&] { result(kernel) = Handle{&object_at<Module>(module).kernel(&result(name))}; });
}

CUresult count_kernels(unsigned* count, const void* module) {
  return driver_api([&] {
    object_at<Module>(module).load_registered();
    result(count) = object_at<Module>(module).cubin->kernels.size();
  });
}

template <class Opaque>
CUresult list_kernels(Opaque* kernels, unsigned room, const void* handle) {
  return driver_api([&] {
    auto& module = object_at<Module>(handle);
    module.load_registered();
    for (const auto& [name, code] : module.cubin->kernels) {
      if (room-- == 0) break;
      result(kernels++) = Handle{&module.kernel(name)};
    }
  });
}

CUresult find_variable(CUdeviceptr* address, size_t* bytes, const void* module, const char* name) {
  return driver_api([&] {
    const Buffer variable = object_at<Module>(module).variable(&result(name));
    give(address, reveal(variable));
    give(bytes, variable.bytes);
  });
}

}  // namespace

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return load_bytes(module, [&] { return bytes_of_file(&result(path)); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return load_bytes(module, [&] { return std::string(image_at(image)); });
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) { return cuModuleLoadData(module, image); }

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  empty_logs(count, options, values);
  return cuModuleLoadData(module, image);
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options, void** values, unsigned count,
                           CUlibraryOption*, void**, unsigned) {
  empty_logs(count, options, values);
  return load_bytes(library, [&] { return std::string(image_at(image)); });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options, void** values,
                               unsigned count, CUlibraryOption*, void**, unsigned) {
  empty_logs(count, options, values);
  return load_bytes(library, [&] { return bytes_of_file(&result(path)); });
}

CUresult cuModuleUnload(CUmodule module) {
  return driver_api([&] { destroy<Module>(module); });
}

CUresult cuLibraryUnload(CUlibrary library) { return cuModuleUnload(Handle{library}); }

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return driver_api([&] { result(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return driver_api([&] { result(module) = Handle{&object_at<Module>(library)}; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return find_kernel(function, module, name);
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return find_kernel(kernel, library, name);
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) { return count_kernels(count, module); }
CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) { return count_kernels(count, library); }

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned room, CUmodule module) {
  return list_kernels(functions, room, module);
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned room, CUlibrary library) {
  return list_kernels(kernels, room, library);
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return find_variable(address, bytes, module, name);
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return find_variable(address, bytes, library, name);
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return find_variable(address, bytes, library, name);
}

CUresult cuLinkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* link) {
  empty_logs(count, options, values);
  return driver_api([&] { result(link) = keep_new(Link{}); });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes, const char*, unsigned,
                       CUjit_option*, void**) {
  return driver_api([&] {
    require(type <= CU_JIT_INPUT_LIBRARY, cudaErrorNotSupported);
    std::string_view input(&result(static_cast<const char*>(data)), bytes);
    if (type == CU_JIT_INPUT_PTX) input = input.substr(0, input.find('\0'));
    object_at<Link>(link).inputs.emplace_back(type, journal().store(input));
  });
}

CUresult cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path, unsigned, CUjit_option*, void**) {
  return driver_api([&] {
    std::string bytes = bytes_of_file(&result(path));
    checked(cuLinkAddData(link, type, bytes.data(), bytes.size(), path, 0, nullptr, nullptr));
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** cubin, size_t* bytes) {
  return driver_api([&] {
    auto& link = object_at<Link>(handle);
    const nlohmann::json linked = ask("link", link.inputs);
    if (linked.contains("failure")) {
      tell_once(linked["cause"]);
      throw Refusal{linked["failure"]};
    }
    link.cubin = bytes_of_file(journal().folder() / kBlobFolder / linked.at("cubin").get<std::string>());
    result(cubin) = link.cubin.data();
    give(bytes, link.cubin.size());
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return driver_api([&] { destroy<Link>(link); });
}
}
