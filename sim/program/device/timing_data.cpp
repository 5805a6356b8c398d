#include "program/device/timing_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "exec/compute/fault.hpp"
#include "program/device/data_use.hpp"
#include "support/log.hpp"

namespace smsp::device {
namespace {

constexpr std::size_t kMostParts = 16;
/// PyTorch deals its tensors out of allocations of so many bytes, or a multiple.
constexpr std::uint64_t kPoolUnit = 2 << 20;

bool is_pool(const Allocation& allocation) {
  return allocation.contents && bytes_in(allocation.range) % kPoolUnit == 0;
}

Digest digest_of_size(const Call& call) {
  return digest_of_parts(
      {std::bit_cast<std::uintptr_t>(call.kernel), call.launch.grid->size(), call.launch.block.size()});
}

}  // namespace

std::optional<std::string> TimingData::file_with(std::string_view bytes) {
  const Digest digest = digest_of(std::as_bytes(std::span(bytes)));
  if (const auto kept = files_.find(digest); kept != files_.end()) return kept->second;
  if (!host_.has_room_for(bytes.size())) return std::nullopt;
  return files_[digest] = host_.keep(bytes);
}

/// That is for all of a process.
std::uint64_t TimingData::spare_effort() const { return kSpareEffort - std::min(kSpareEffort, spent_on_minor_data_); }

bool TimingData::can_spare(const Contents& contents) { return Queue::costs_at_most(contents, spare_effort()); }

std::optional<std::string> TimingData::file_of(const Allocation& allocation, const Range& part, bool may_compute) {
  if (allocation.is_host_visible()) {
    if (queue_.is_busy_with(part, false) && !may_compute) return std::nullopt;
    if (queue_.is_busy_with(part, false)) queue_.settle();
    const auto bytes = host_memory_.view(allocation.range).subspan(part.lower() - allocation.address(), bytes_in(part));
    return file_with({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  return file_of(allocation.contents_of(part), may_compute);
}

std::optional<std::string> TimingData::file_of(const Contents& contents, bool may_compute) {
  const auto kept = [&] { return contents.digest() && files_.contains(*contents.digest()); };
  if (!kept()) {
    if ((!may_compute && !contents.is_computed()) || !host_.has_room_for(contents.bytes())) return std::nullopt;
    queue_.compute(contents);
  }
  if (!kept()) {
    const std::optional<std::string> file = file_with(contents.text());
    if (!file) return std::nullopt;
    files_[*contents.digest()] = *file;
  }
  return files_[*contents.digest()];
}

std::optional<std::string> TimingData::deciding_file_of(const Call& call, std::size_t number,
                                                        const Contents& contents) {
  if (contents.is_computed() || (contents.digest() && files_.contains(*contents.digest())))
    return file_of(contents, true);
  const Digest array = digest_of_parts({digest_of_size(call), number, contents.bytes()});
  if (std::optional<std::string> file = recurring_.take_as_before(array)) {
    host_.tell(
        fmt::format("The data that decides the time of {} keeps coming out the same, so for most of its further "
                    "launches smsp guesses that it still does.",
                    call.kernel->name));
    return file;
  }
  log_line(fmt::format("asking for {} bytes for the time of {}", contents.bytes(), call.kernel->name));
  const std::uint64_t before = queue_.runner.counts.instructions;
  std::optional<std::string> file = file_of(contents, true);
  if (file) recurring_.note_computed(array, *file, queue_.runner.counts.instructions - before);
  return file;
}

void TimingData::add_parts_within_reach(const Call& call, const Allocation& allocation,
                                        std::vector<TimedBuffer>& buffers) {
  for (const Range& array : Ranges(memory_.known & likely_.read_by(call, allocation.range))) {
    const Contents contents = likely_.contents_of(allocation, array);
    std::uint64_t bytes = 0;
    const std::vector<Contents::Piece> pieces = contents.pieces();
    for (const Contents::Piece& piece : pieces) {
      // What another launch has written is likely the next array.
      const bool is_dear_neighbour = piece.value->producer != pieces.front().value->producer &&
                                     !Queue::costs_at_most(contents.slice(bytes, piece.bytes), call.effort());
      if (is_dear_neighbour || bytes + piece.bytes > most_bytes_ ||
          Queue::is_out_of_reach(contents.slice(bytes, piece.bytes), spare_effort()))
        break;
      bytes += piece.bytes;
    }
    if (bytes == 0) continue;
    if (std::optional<std::string> file = deciding_file_of(call, buffers.size(), contents.slice(0, bytes)))
      buffers.push_back({range_of(array.lower(), bytes), std::move(file)});
  }
}

void TimingData::add_parts(Call& call, const Allocation& allocation, bool varies, bool is_minor,
                           std::vector<TimedBuffer>& buffers) {
  if (!is_minor && allocation.contents &&
      (is_pool(allocation) || Queue::is_out_of_reach(*allocation.contents, spare_effort())))
    return add_parts_within_reach(call, allocation, buffers);
  auto as_written = memory_.known & allocation.range;
  if (is_pool(allocation)) as_written &= likely_.read_by(call, allocation.range);
  Ranges joined(as_written);
  // Other arrays may share the allocation, and be dear to compute.
  const bool is_dear = allocation.contents && !allocation.contents->digest() &&
                       !Queue::costs_at_most(*allocation.contents, call.effort());
  if (!is_minor && !varies && (is_dear || bytes_in(allocation.range) > most_bytes_)) {
    if (const Footprint* footprint = call.footprint(arch_)) joined &= footprint->may_read;
  }
  std::vector<Range> parts;
  for (const Range& run : joined) {
    if (bytes_in(run) <= most_bytes_) {
      parts.push_back(run);
    } else {
      const auto is_small = [&](const Range& part) { return bytes_in(part) <= most_bytes_; };
      std::ranges::copy_if(as_written & run, std::back_inserter(parts), is_small);
    }
  }
  // The rows of a pitched array, say. What lies between them is never read.
  if (parts.size() > kMostParts) {
    const Range all(parts.front().lower(), parts.back().upper());
    if (bytes_in(all) > most_bytes_ || intersects(memory_.stale, all)) return;
    parts = {all};
  }
  for (const Range& part : parts) {
    // A repeat finds what it has written itself, and would be simulated anew for each such content.
    const bool may_compute =
        !is_minor || (call.is_new && allocation.contents && can_spare(allocation.contents_of(part)));
    const std::uint64_t before = queue_.runner.counts.instructions;
    std::optional<std::string> file = is_minor || !allocation.contents
                                          ? file_of(allocation, part, may_compute)
                                          : deciding_file_of(call, buffers.size(), allocation.contents_of(part));
    if (file) buffers.push_back({part, std::move(file)});
    if (is_minor) spent_on_minor_data_ += queue_.runner.counts.instructions - before;
  }
}

bool TimingData::does_without(const Call& call, const Allocations& deciding) {
  const auto waits = [](const Allocation* each) { return is_pool(*each) && !each->contents->is_computed(); };
  if (std::ranges::none_of(deciding, waits)) return false;
  const auto [known, is_new] = does_without_.try_emplace(digest_of_parts({digest_of_size(call), deciding.size()}));
  if (is_new) known->second = !guesses_without_data(call, arch_);
  return known->second;
}

std::vector<TimedBuffer> TimingData::contents_for(Call& call, Targets& targets) {
  const Reach& reach = call.kernel->reach;
  std::vector<TimedBuffer> buffers;
  try {
    const Allocations deciding = targets.find(reach.deciding, true).allocations;
    if (does_without(call, deciding)) return {};
    Allocations varying;
    for (const Access& access : reach.accesses) {
      if (access.varies) varying.merge(targets.find(access.origins, false).allocations);
    }
    for (Allocation* allocation : deciding) add_parts(call, *allocation, varying.contains(allocation), false, buffers);
    for (Allocation* allocation : targets.find(reach.minor, false).allocations) {
      if (!deciding.contains(allocation)) add_parts(call, *allocation, true, true, buffers);
    }
  } catch (const exec::KernelFault&) {
    throw;
  } catch (const InputError& error) {
    host_.tell(
        fmt::format("The time of {} is guessed, as its data cannot be computed: {}", call.kernel->name, error.what()));
  }
  return buffers;
}

void TimingData::add_at_hand(const Allocations& allocations, std::uint64_t most_bytes,
                             std::vector<TimedBuffer>& contents) {
  if (most_bytes == 0) return;
  for (const Allocation* allocation : allocations) {
    Ranges parts(memory_.known & allocation->range);
    for (const TimedBuffer& given : contents) parts -= given.range;
    for (const Range& part : parts.iterative_size() <= kMostParts ? parts : Ranges()) {
      if (bytes_in(part) > most_bytes) continue;
      if (std::optional<std::string> file = file_of(*allocation, part, false))
        contents.push_back({part, std::move(file)});
    }
  }
}

std::vector<TimedBuffer> buffers_of(const Allocations& allocations, std::vector<TimedBuffer> contents) {
  std::ranges::sort(contents, {}, [](const TimedBuffer& buffer) { return buffer.range.lower(); });
  std::vector<TimedBuffer> buffers;
  for (const Allocation* allocation : allocations) {
    if (allocation->is_freed) continue;
    std::uint64_t next = allocation->address();
    for (const TimedBuffer& part : contents) {
      if (!contains(allocation->range, part.range)) continue;
      if (part.range.lower() > next) buffers.push_back({{next, part.range.lower()}});
      buffers.push_back(part);
      next = part.range.upper();
    }
    if (next < allocation->range.upper()) buffers.push_back({{next, allocation->range.upper()}});
  }
  return buffers;
}

}  // namespace smsp::device
