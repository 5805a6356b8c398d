// The functions of a cubin, from its symbol table: far quicker to get than its disassembly.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace smsp {

struct CubinFunction {
  std::string name;
  std::size_t symbol = 0;  ///< its index, as nvdisasm -fun takes it
  bool is_kernel = false;
};

bool is_cubin(const std::filesystem::path& path);

/// The kernels, and the device functions that lie outside them. Empty for a file that cannot be made sense of, which is
/// then for nvdisasm to judge.
std::vector<CubinFunction> functions_in_cubin(const std::filesystem::path& path);

}  // namespace smsp
