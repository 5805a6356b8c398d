// The kernels and variables that a program registers before main, by their addresses on the host.
#pragma once

#include <list>
#include <map>
#include <optional>

#include "common/launch.hpp"
#include "program/record/cubin.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

/// One source file's code. It is unpacked when first used, since libraries register hundreds that never are.
struct Module {
  const void* fat_binary = nullptr;  ///< nvcc's wrapper around it
  std::string blob;
  int number = 0;  ///< by which smsp knows it
  std::optional<Cubin> cubin;
  std::map<std::string, std::uint64_t> addresses;       ///< of its variables
  std::vector<std::pair<std::string, void**>> managed;  ///< the host's pointers to its __managed__ variables
};

struct Kernel {
  Module* module = nullptr;
  std::string name;
  const CubinKernel* code = nullptr;

  // What cudaFuncSetAttribute changes.
  std::optional<int> most_dynamic_shared_bytes;
  int shared_carveout_percent = -1;
  Sizes required_cluster{};
  bool large_clusters = false;

  [[nodiscard]] int static_shared_bytes() const;
  [[nodiscard]] int dynamic_shared_limit() const;
  [[nodiscard]] int most_threads() const;
  [[nodiscard]] int largest_cluster() const;
  [[nodiscard]] OccupancyAnswer occupancy(int threads, std::uint64_t dynamic_shared_bytes,
                                          int cluster_blocks = 1) const;
};

class Modules {
 public:
  Module& add(const void* fat_binary) { return modules_.emplace_back(Module{fat_binary}); }
  void add_kernel(Module& module, const void* stub, const char* name) { kernels_[stub] = {&module, name}; }
  void add_variable(Module& module, const void* shadow, const char* name) { variables_[shadow] = {&module, name}; }

  static void load(Module& module);

  /// These throw a Refusal for an address that was not registered.
  Kernel& kernel(const void* stub);
  Buffer variable(const void* shadow);

 private:
  std::list<Module> modules_;
  std::map<const void*, Kernel> kernels_;
  std::map<const void*, std::pair<Module*, std::string>> variables_;
};

}  // namespace smsp::record
