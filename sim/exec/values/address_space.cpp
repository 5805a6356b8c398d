#include "exec/values/address_space.hpp"

#include <algorithm>

namespace smsp::exec {

Buffers::Buffers(std::vector<Buffer> at_own_addresses, TextureLayouts textures)
    : addressed_(std::move(at_own_addresses)),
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

const TextureLayout* Buffers::texture(Word object) const {
  const auto found = textures_.find(object);
  return found != textures_.end() ? &found->second : nullptr;
}

bool Buffers::any_content() const {
  const auto has_content = [](const Buffer& buffer) { return buffer.content != nullptr; };
  return std::ranges::any_of(addressed_, has_content) || std::ranges::any_of(placed_, has_content);
}

}  // namespace smsp::exec
