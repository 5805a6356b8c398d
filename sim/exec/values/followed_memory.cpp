#include "exec/values/followed_memory.hpp"

#include <algorithm>
#include <cstring>

namespace smsp::exec {
namespace {

constexpr Word kMostRanks = 16;
/// No SM has more shared memory than this.
constexpr Word kMostSharedWords = 1 << 18;
/// Stores to global memory past this many words are not followed, which keeps a cluster's state small.
constexpr std::size_t kMostWrittenWords = 1 << 20;

/// The bits of its word that an access covers.
Word bits_covered(std::uint64_t address, int bytes) {
  return static_cast<Word>(((std::uint64_t{1} << 8 * bytes) - 1) << 8 * (address % 4));
}

}  // namespace

FollowedMemory::Cell FollowedMemory::initial_content(std::uint64_t address) const {
  const Buffer* buffer = buffers_.around(address);
  if (buffer == nullptr || !buffer->content) return {};
  const std::uint64_t offset = address / 4 * 4 - buffer->address;
  buffers_.note_read(*buffer, offset + 4);
  if (offset >= buffer->content->size()) return {};
  const auto bytes = static_cast<int>(std::min<std::uint64_t>(buffer->content->size() - offset, 4));
  Cell cell{.known = bits_covered(0, bytes)};
  std::memcpy(&cell.value, buffer->content->data() + offset, bytes);
  return cell;
}

FollowedMemory::Cell FollowedMemory::find(std::uint64_t address) const {
  const std::uint64_t region = region_of(address);
  if (region == kSharedRegion) {
    const Word word = (address & kWindowMask) / 4;
    const bool stored = rank_in(address) < shared_.size() && word < shared_[rank_in(address)].size();
    return stored ? shared_[rank_in(address)][word] : Cell{};
  }
  if (region == kConstantRegion) {
    const Source word = constants_.word(0, static_cast<std::int64_t>(address - start_of(kConstantRegion)));
    return {word.flip, all_or_none(word.slot == kZero)};
  }
  const auto written = written_.empty() ? written_.end() : written_.find(address / 4);
  return written != written_.end() ? written->second : initial_content(address);
}

std::optional<Word> FollowedMemory::load(std::uint64_t address, int bytes, std::uint32_t reader) {
  const Cell cell = find(address);
  if (const Buffer* buffer = bytes_read != nullptr ? buffers_.around(address) : nullptr) {
    std::uint64_t& end = (*bytes_read)[buffer->address];
    end = std::max(end, address / 4 * 4 + 4 - buffer->address);
  }
  if (trial_ != nullptr && cell.writer != kNobody) trial_->stores_read.emplace(reader, cell.writer);
  if ((bits_covered(address, bytes) & ~cell.known) != 0) return std::nullopt;
  return cell.value;
}

void FollowedMemory::store(std::uint64_t address, int bytes, std::optional<Word> value, std::uint32_t writer) {
  if (trial_ != nullptr) trial_->ran[writer] = true;
  Cell* cell = nullptr;
  if (region_of(address) == kSharedRegion) {
    const Word rank = rank_in(address);
    const Word word = (address & kWindowMask) / 4;
    if (rank >= kMostRanks || word >= kMostSharedWords) return;
    if (rank >= shared_.size()) shared_.resize(rank + 1);
    if (word >= shared_[rank].size()) shared_[rank].resize(word + 1);
    cell = &shared_[rank][word];
    if (trial_ != nullptr && 4 * word < zeroed_bytes_) trial_->gave_known[writer] = true;
  } else if (region_of(address) >= kOtherRegion &&
             (written_.size() < kMostWrittenWords || written_.contains(address / 4))) {
    cell = &written_.try_emplace(address / 4, initial_content(address)).first->second;
  } else {
    return;
  }
  const Word bits = bits_covered(address, bytes);
  *cell = {blend(bits, value.value_or(0) << 8 * (address % 4), cell->value),
           blend(bits, all_or_none(value.has_value()), cell->known), writer};
}

void FollowedMemory::forget_shared(Word rank, Word offset, Word bytes) {
  if (rank >= shared_.size()) return;
  std::vector<Cell>& cells = shared_[rank];
  const auto at = [&](std::uint64_t byte) {
    return cells.begin() + std::min<std::ptrdiff_t>(byte / 4, std::ssize(cells));
  };
  std::fill(at(offset), at(std::uint64_t{offset} + bytes), Cell{});
}

void FollowedMemory::start_with_zeros(Word rank, Word bytes) {
  zeroed_bytes_ = bytes;
  if (rank >= shared_.size()) shared_.resize(rank + 1);
  shared_[rank].assign(bytes / 4, {.known = ~Word{0}});
}

void FollowedMemory::note_load(std::uint32_t instruction, bool gave_known) {
  if (trial_ == nullptr) return;
  trial_->ran[instruction] = true;
  if (gave_known) trial_->gave_known[instruction] = true;
}

}  // namespace smsp::exec
