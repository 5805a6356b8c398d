// A program's code: what it registers before main, and what it loads later. A module is also a library, and a function
// also a kernel. Each function throws a Refusal as CUDA would.
#pragma once

#include <cuda.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/launch.hpp"
#include "program/record/cubin.hpp"
#include "program/record/questions.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {

struct Module;

struct Kernel {
  Module* module = nullptr;
  std::string name;
  const void* stub = nullptr;  ///< on the host, if nvcc made one
  const CubinKernel* code = nullptr;

  // What the program can set.
  std::optional<int> most_dynamic_shared_bytes;
  int shared_carveout_percent = -1;
  CUfunc_cache cache = CU_FUNC_CACHE_PREFER_NONE;
  Sizes required_cluster{};
  bool large_clusters = false;
  int cluster_policy = 0;

  [[nodiscard]] int static_shared_bytes() const;
  [[nodiscard]] int dynamic_shared_limit() const;
  /// Negative where the driver chooses.
  [[nodiscard]] int carveout_percent() const;
  [[nodiscard]] int most_threads() const;
  [[nodiscard]] int largest_cluster() const;
  [[nodiscard]] OccupancyAnswer occupancy(int threads, std::uint64_t dynamic_shared_bytes,
                                          int cluster_blocks = 0) const;
};

struct Module {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  /// nvcc's wrapper of a fat binary. That is unpacked when first used, since libraries register hundreds that never
  /// are.
  const void* registered = nullptr;
  bool is_of_cuda_12 = false;                           ///< that runtime has registered it
  std::vector<std::pair<std::string, void**>> managed;  ///< the host's pointers to its __managed__ variables

  std::string blob;
  int number = 0;  ///< by which smsp knows it
  std::optional<Cubin> cubin;
  std::map<std::string, std::uint64_t> addresses;  ///< of its variables
  std::map<std::string, Kernel> kernels;

  /// Does nothing the second time.
  void load_registered();
  Kernel& kernel(const std::string& name);
  Buffer variable(const std::string& name);
};

/// The bytes of a cubin, a fat binary with or without its wrapper, or PTX.
std::string_view image_at(const void* start);

/// A module outlives its handle, since a graph may still launch its kernels.
Module& add_module(Module module);
Module& load_module(std::string_view image);

void register_kernel(Module& module, const void* stub, const char* name);
void register_variable(Module& module, const void* shadow, const char* name);

/// By its handle or its stub. The first leaves its module as it is.
Kernel& registered_kernel(const void* handle);
Kernel& kernel_at(const void* handle);
/// By its address on the host.
Buffer variable_at(const void* shadow);
/// The address of a variable, for the program to keep. From now on any pointer may lead there.
std::uint64_t reveal(const Buffer& variable);

/// What was registered starts anew, with its variables' first values, and what was loaded is gone.
void reset_modules();

}  // namespace smsp::record
