// The generic address space of a launch, and the buffers in it.
#pragma once

#include <atomic>
#include <vector>

#include "exec/values/registers.hpp"
#include "sass/isa/launch.hpp"

namespace smsp::exec {

/// The top bits of an address name a region. A buffer that has no address of its own gets a region to itself and starts
/// in the middle of it, so that an address names its buffer even after a wild index has been added. The addresses of a
/// real process lie far above all of these.
inline constexpr int kRegionBits = 40;
inline constexpr std::uint64_t kSharedRegion = 1;
inline constexpr std::uint64_t kLocalRegion = 2;
inline constexpr std::uint64_t kConstantRegion = 3;  ///< constant bank 0, where a kernel's tensor maps lie
inline constexpr std::uint64_t kOtherRegion = 4;     ///< whatever no argument points to
inline constexpr std::uint64_t kFirstBufferRegion = 5;

/// Shared and local addresses have 24 bits. Above them a shared address names a block of its cluster.
inline constexpr int kWindowBits = 24;
inline constexpr Word kWindowMask = (Word{1} << kWindowBits) - 1;

constexpr std::uint64_t region_of(std::uint64_t address) { return address >> kRegionBits; }
constexpr std::uint64_t start_of(std::uint64_t region) { return (2 * region + 1) << (kRegionBits - 1); }
constexpr Word rank_in(std::uint64_t shared_address) { return static_cast<Word>(shared_address) >> kWindowBits; }

class Buffers {
 public:
  explicit Buffers(std::vector<Buffer> at_own_addresses = {}, TextureLayouts textures = {});

  /// Gives a buffer the next free region, and returns its address.
  std::uint64_t place(std::optional<std::uint64_t> bytes, Content content);

  /// The buffer that holds the address, or whose region does; or null.
  [[nodiscard]] const Buffer* around(std::uint64_t address) const;
  [[nodiscard]] bool any_content() const;
  [[nodiscard]] bool is_on_host(std::uint64_t address) const {
    const Buffer* buffer = any_on_host_ ? around(address) : nullptr;
    return buffer != nullptr && buffer->on_host;
  }
  /// Notes that the content of a buffer has been looked at up to that offset. Threads may do so at once.
  void note_read(const Buffer& buffer, std::uint64_t end) const;
  /// How far that has happened, for a buffer that came with this address.
  [[nodiscard]] std::uint64_t bytes_read(std::uint64_t address) const;
  /// Whether it has for any content that is not empty, or for some that has no address of its own.
  [[nodiscard]] bool may_have_read_content() const;
  /// Null for an object that the launch does not describe.
  [[nodiscard]] const TextureLayout* texture(Word object) const;

 private:
  std::vector<Buffer> addressed_;                               ///< by address
  std::vector<Buffer> placed_;                                  ///< by region
  mutable std::vector<std::atomic<std::uint64_t>> bytes_read_;  ///< of each of `addressed_`
  TextureLayouts textures_;
  bool any_on_host_ = false;
};

}  // namespace smsp::exec
