#include "exec/values/address_space.hpp"

#include <algorithm>

namespace smsp::exec {

Buffers::Buffers(std::vector<Buffer> at_own_addresses, TextureLayouts textures)
    : addressed_(std::move(at_own_addresses)),
      bytes_read_(addressed_.size()),
      textures_(std::move(textures)),
      any_on_host_(std::ranges::any_of(addressed_, &Buffer::on_host)) {
  std::ranges::sort(addressed_, {}, &Buffer::address);
}

std::uint64_t Buffers::place(std::optional<std::uint64_t> bytes, Content content) {
  const std::uint64_t address = start_of(kFirstBufferRegion + placed_.size());
  placed_.push_back({address, bytes, std::move(content)});
  return address;
}

const Buffer* Buffers::around(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(addressed_, address, {}, &Buffer::address);
  if (after != addressed_.begin() && address - after[-1].address < after[-1].bytes.value_or(0)) return &after[-1];
  const std::uint64_t index = region_of(address) - kFirstBufferRegion;
  return index < placed_.size() ? &placed_[index] : nullptr;
}

void Buffers::note_read(const Buffer& buffer, std::uint64_t end) const {
  const auto found = std::ranges::lower_bound(addressed_, buffer.address, {}, &Buffer::address);
  if (found == addressed_.end() || found->address != buffer.address) return;
  std::atomic<std::uint64_t>& read = bytes_read_[found - addressed_.begin()];
  std::uint64_t so_far = read;
  while (so_far < end && !read.compare_exchange_weak(so_far, end)) {
  }
}

std::uint64_t Buffers::bytes_read(std::uint64_t address) const {
  return bytes_read_.at(std::ranges::lower_bound(addressed_, address, {}, &Buffer::address) - addressed_.begin());
}

const TextureLayout* Buffers::texture(Word object) const {
  const auto found = textures_.find(object);
  return found != textures_.end() ? &found->second : nullptr;
}

bool Buffers::any_content() const {
  const auto has_content = [](const Buffer& buffer) { return buffer.content != nullptr; };
  return std::ranges::any_of(addressed_, has_content) || std::ranges::any_of(placed_, has_content);
}

bool Buffers::may_have_read_content() const {
  const auto has_bytes = [](const Buffer& buffer) { return buffer.content && !buffer.content->empty(); };
  const auto was_read = [&](const Buffer& buffer) { return has_bytes(buffer) && bytes_read(buffer.address) > 0; };
  return std::ranges::any_of(addressed_, was_read) || std::ranges::any_of(placed_, has_bytes);
}

}  // namespace smsp::exec
