// What the tests of validation/semantics share: its listings, and a launch of one that is computed.
#pragma once

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "exec/compute/compute.hpp"
#include "exec/launched.hpp"

namespace smsp {

inline const std::string kSemantics = SMSP_SOURCE_DIR "/validation/semantics/";

inline Program semantics_kernel(const std::string& source, const std::string& kernel, const std::string& target) {
  const std::string file = fmt::format("{}sass/{}.{}.sass", kSemantics, source, target);
  return read_file(file, {.kernel = kernel}).kernels.front().program;
}

inline std::uint32_t checksum_of(std::span<const std::byte> bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

/// The memory to which a kernel appends its results: a row for each, with a word for each thread.
class ResultRows {
 public:
  static constexpr std::uint64_t kAddress = 0x7f00'0000'0000;

  explicit ResultRows(std::size_t threads) : threads_(threads), words_(kMostRows * threads) {}

  /// The address is put before the launch's arguments.
  void compute(const Program& program, const Arch& arch, Launch launch, exec::Device device = {}) {
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words_));
    device.allocations.push_back({kAddress, bytes.size(), bytes.data()});
    launch.arguments.insert(launch.arguments.begin(), long_word(kAddress));
    exec::compute(CompiledKernel(program, arch), launch, arch, device);
  }

  [[nodiscard]] std::span<std::uint32_t> row(std::size_t index) {
    return std::span(words_).subspan(index * threads_, threads_);
  }

  /// Down to the last row that is not all zero.
  [[nodiscard]] std::vector<std::uint32_t> checksums() {
    std::size_t used = words_.size();
    while (used > 0 && words_[used - 1] == 0) --used;
    std::vector<std::uint32_t> all;
    while (all.size() * threads_ < used) all.push_back(checksum_of(std::as_bytes(row(all.size()))));
    return all;
  }

 private:
  static constexpr std::size_t kMostRows = 128;

  std::size_t threads_;
  std::vector<std::uint32_t> words_;
};

}  // namespace smsp
