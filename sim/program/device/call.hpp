// A kernel, and a launch of it apart from what it finds in memory.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "exec/compute/texture.hpp"
#include "program/device/digest.hpp"
#include "program/device/footprint.hpp"
#include "program/device/library_work.hpp"
#include "program/device/reach.hpp"
#include "sass/isa/launch.hpp"
#include "support/error.hpp"

namespace smsp::device {

// NOLINTNEXTLINE(bugprone-exception-escape): moving Origins never allocates.
struct Kernel {
  std::string name;                            ///< for messages
  std::shared_ptr<const CompiledKernel> code;  ///< null if it cannot be read
  std::optional<InputError> unreadable;
  Reach reach{.reads_anywhere = true, .writes_anywhere = true};
  bool multiplies_matrices = false;
  std::string code_name;  ///< the same for the same code, in any run
};

/// The variables of one source file, or of several that were linked.
struct Module {
  std::map<std::string, std::uint64_t> addresses;
  std::map<int, std::uint64_t> constants;  ///< the addresses of the __constant__ ones, by their offset in the bank
};

/// The texture objects and the surface objects, by their values.
using Textures = std::map<std::uint64_t, exec::Texture>;

struct Call {
  const Kernel* kernel = nullptr;
  const Module* module = nullptr;
  Launch launch;                             ///< with its parameter area and its constants
  std::shared_ptr<const Textures> textures;  ///< as they were at the launch; null if the kernel uses none
  std::optional<LibraryWork> library;        ///< in place of the kernel, the module and the launch
  Digest digest = 0;
  bool is_new = true;  ///< the program has not made the same call before

  /// A rough number of warp instructions.
  [[nodiscard]] std::uint64_t effort() const;
  /// Null if data decides it. It is found once.
  const Footprint* footprint(const Arch& arch);

  std::uint64_t instructions = 0;  ///< when it was last computed

 private:
  bool has_looked_for_footprint_ = false;
  std::optional<Footprint> footprint_;
};

}  // namespace smsp::device
