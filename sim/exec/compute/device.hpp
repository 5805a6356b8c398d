// All that a launch finds outside its own parameters when it is computed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "exec/compute/texture.hpp"

namespace smsp::exec {

/// A range of global memory, and the host's memory that stands for it.
struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::byte* data = nullptr;  ///< null once it has been freed, so that a fault can say so
  std::string name;           ///< for messages: "the variable counter". It may be empty.
};

/// What malloc() in a kernel has handed out. It lasts from one launch to the next.
struct DeviceHeap {
  std::uint64_t address = 0;  ///< of one of the device's allocations
  std::uint64_t bytes = 0;
  std::map<std::uint64_t, std::uint64_t> taken;  ///< sizes by address
};

struct Device {
  /// In any order. Those that are not freed do not overlap, and lie above the windows of exec/values/address_space.hpp.
  std::vector<Allocation> allocations;
  /// The addresses of the __device__ variables of the kernel's module. Any other variable that the kernel's listing
  /// defines lasts for the one launch.
  std::map<std::string, std::uint64_t> variables;
  std::map<std::uint64_t, Texture> textures;  ///< and surfaces, by the value of their objects
  DeviceHeap* heap = nullptr;                 ///< with none, the launch gets a heap that ends with it

  /// Takes the text of each printf(), and the message of each failed assert().
  std::function<void(std::string_view text)> print;
  std::function<void(std::string_view text)> print_error;
  /// Hears now and then how many of the grid's blocks have ended.
  std::function<void(std::uint64_t done, std::uint64_t blocks)> progress;
};

/// What a pointer to a function holds in code that was compiled with -rdc. A loader writes it wherever the initial
/// value of a variable names that function.
std::uint64_t function_address(std::string_view name);

}  // namespace smsp::exec
