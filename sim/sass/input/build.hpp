// All the kernels of one binary or listing. Of thousands, few matter, so it first takes only a hash of each.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "sass/input/process.hpp"
#include "sass/input/read.hpp"

namespace smsp {

class Build {
 public:
  struct Kernel {
    std::string name;        ///< demangled
    std::size_t digest = 0;  ///< of its code and its resources
    std::size_t listing = 0;
    std::size_t function = 0;  ///< of that listing
  };
  using Code = std::variant<Input, InputError>;

  /// Takes the kernels that `options.kernel` matches, each for the target that suits best. Throws InputError.
  Build(const std::string& path, ReadOptions options);

  [[nodiscard]] const std::vector<Kernel>& kernels() const { return kernels_; }

  /// Reads the kernels with these indices. One that cannot be read does not stop the others.
  [[nodiscard]] std::vector<Code> read(std::span<const std::size_t> indices) const;

 private:
  void find_listings();

  std::string path_;
  ReadOptions options_;
  ScratchFolder scratch_;
  std::vector<std::filesystem::path> listings_;
  std::vector<Kernel> kernels_;
};

}  // namespace smsp
