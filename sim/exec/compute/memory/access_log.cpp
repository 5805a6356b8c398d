#include "exec/compute/memory/access_log.hpp"

#include <algorithm>
#include <cstring>

namespace smsp::exec::computing {
namespace {

constexpr std::uint16_t kNobody = 0;
constexpr std::uint16_t kSeveral = UINT16_MAX;

/// The ends of the ranges of one kind that a sweep has passed: the furthest, and the furthest of any other log.
class Reach {
 public:
  void add(const std::byte* end, std::size_t log) {
    if (log != log_) others_ = std::max(others_, std::min(end, furthest_));
    if (end <= furthest_) return;
    furthest_ = end;
    log_ = log;
  }
  [[nodiscard]] const std::byte* of_all() const { return furthest_; }
  [[nodiscard]] const std::byte* of_all_but(std::size_t log) const { return log == log_ ? others_ : furthest_; }

 private:
  const std::byte* furthest_ = nullptr;
  const std::byte* others_ = nullptr;
  std::size_t log_ = 0;
};

/// Visits the entries of several sorted lists in one order, with the index of each one's list, until `visit` says no.
template <typename Entry, typename Key, typename Visit>
bool visit_merged(std::vector<std::span<const Entry>> lists, Key key, Visit visit) {
  std::vector<std::size_t> heap;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    if (!lists[list].empty()) heap.push_back(list);
  }
  const auto is_later = [&](std::size_t a, std::size_t b) { return lists[a].front().*key > lists[b].front().*key; };
  std::ranges::make_heap(heap, is_later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, is_later);
    std::span<const Entry>& list = lists[heap.back()];
    const auto limit = heap.size() > 1 ? lists[heap.front()].front().*key : list.back().*key;
    for (; !list.empty() && list.front().*key <= limit; list = list.subspan(1)) {
      if (!visit(list.front(), heap.back())) return false;
    }
    if (list.empty()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, is_later);
    }
  }
  return true;
}

}  // namespace

AccessLog::AccessLog(SharedLogState& shared, std::uint16_t number, std::size_t instructions)
    : shared_(&shared), number_(number), regions_(shared.histories.size()), latest_(instructions) {}

void AccessLog::note(const Region& region, Use use, std::byte* first, std::size_t bytes, std::uint32_t instruction) {
  if (use == Use::reduce) {
    Range& hull = regions_[region.index].reduced;
    hull.begin = hull.begin == nullptr ? first : std::min(hull.begin, first);
    hull.end = std::max(hull.end, first + bytes);
    return;
  }
  add_range({first, first + bytes, use == Use::read ? Use::read : Use::write}, instruction);
  while (use != Use::read && bytes > 0) {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(first) % SharedLogState::kPieceBytes;
    const std::size_t part = std::min(bytes, SharedLogState::kPieceBytes - offset);
    keep_old_bytes(first, part);
    first += part;
    bytes -= part;
  }
}

void AccessLog::add_range(const Range& range, std::uint32_t instruction) {
  if (std::uint32_t& latest = latest_[instruction]; latest < ranges_.size() && ranges_[latest].use == range.use &&
                                                    range.begin >= ranges_[latest].begin &&
                                                    range.begin <= ranges_[latest].end) {
    ranges_[latest].end = std::max(ranges_[latest].end, range.end);
  } else {
    latest = static_cast<std::uint32_t>(ranges_.size());
    ranges_.push_back(range);
  }
}

/// Where two threads write one byte, one of them keeps the other's value as the old one, so their writes must be undone
/// in order. A stamp that is drawn between the copy and the write gives that order. The only writer of a piece needs
/// none: what it has copied is older than any write of another.
void AccessLog::keep_old_bytes(std::byte* first, std::size_t bytes) {
  const std::size_t piece = reinterpret_cast<std::uintptr_t>(first) / SharedLogState::kPieceBytes;
  std::atomic<std::uint16_t>& writer = shared_->writers[piece % SharedLogState::kPieces];
  if (std::uint16_t found = writer.load(); found != number_ && found != kSeveral) {
    if (found != kNobody || !writer.compare_exchange_strong(found, number_)) writer = kSeveral;
  }
  const auto offset = static_cast<std::uint32_t>(old_.size());
  old_.insert(old_.end(), first, first + bytes);
  std::atomic_thread_fence(std::memory_order_acquire);
  const std::uint64_t stamp = writer.load() == number_ ? 0 : ++shared_->stamps;
  if (!overwritten_.empty() && stamp == 0 && overwritten_.back().stamp == 0 &&
      overwritten_.back().where + overwritten_.back().bytes == first) {
    overwritten_.back().bytes += bytes;
  } else {
    overwritten_.push_back({first, static_cast<std::uint32_t>(bytes), offset, stamp});
  }
}

void AccessLog::postpone(std::uint64_t cluster, Update update, std::byte* target, const std::byte* operand,
                         std::size_t bytes) {
  reductions_.push_back(
      {.cluster = cluster, .target = target, .update = update, .bytes = static_cast<std::uint8_t>(bytes)});
  std::memcpy(reductions_.back().operand.data(), operand, bytes);
}

std::size_t AccessLog::bytes() const {
  return old_.size() + ranges_.size() * sizeof(Range) + overwritten_.size() * sizeof(OldBytes) +
         reductions_.size() * sizeof(Reduction);
}

void AccessLog::sort() {
  for (const RegionUse& region : regions_) {
    if (region.reduced.begin != nullptr) ranges_.push_back(region.reduced);
  }
  std::ranges::sort(ranges_, {}, &Range::begin);
}

/// Returns false if a region that was taken to be read-only has been both read and written.
bool AccessLog::extend_histories(std::span<AccessLog* const> logs) {
  using History = SharedLogState::History;
  SharedLogState& shared = *logs.front()->shared_;
  bool reads_were_logged = true;
  for (std::size_t index = 0; index < shared.histories.size(); ++index) {
    const auto any = [&](bool RegionUse::*flag) {
      return std::ranges::any_of(logs, [&](const AccessLog* log) { return log->regions_[index].*flag; });
    };
    History& history = shared.histories[index];
    if (any(&RegionUse::is_written)) {
      reads_were_logged &= history != History::only_read || !any(&RegionUse::is_read);
      history = History::written;
    } else if (history == History::untouched && any(&RegionUse::is_read)) {
      history = History::only_read;
    }
  }
  return reads_were_logged;
}

/// A block that touches what it has itself reduced would miss its postponed reduction, so that counts too.
bool AccessLog::have_overlap(std::span<AccessLog* const> logs) {
  std::vector<std::span<const Range>> lists;
  for (const AccessLog* log : logs) lists.emplace_back(log->ranges_);
  Reach reads;
  Reach writes;
  Reach reductions;
  return !visit_merged(lists, &Range::begin, [&](const Range& range, std::size_t log) {
    const std::byte* forbidden = std::max(writes.of_all_but(log), reductions.of_all());
    if (range.use == Use::write) forbidden = std::max(forbidden, reads.of_all_but(log));
    if (range.use == Use::reduce) forbidden = std::max(reads.of_all(), writes.of_all());
    (range.use == Use::read ? reads : range.use == Use::write ? writes : reductions).add(range.end, log);
    return range.begin >= forbidden;
  });
}

void AccessLog::undo(std::span<AccessLog* const> logs) {
  std::vector<std::pair<OldBytes, const AccessLog*>> all;
  for (const AccessLog* log : logs) {
    for (const OldBytes& old : log->overwritten_) all.emplace_back(old, log);
  }
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first.stamp; });
  for (auto entry = all.rbegin(); entry != all.rend(); ++entry) {
    std::memcpy(entry->first.where, entry->second->old_.data() + entry->first.offset, entry->first.bytes);
  }
}

void AccessLog::reduce(std::span<AccessLog* const> logs) {
  std::vector<std::span<const Reduction>> lists;
  for (const AccessLog* log : logs) lists.emplace_back(log->reductions_);
  visit_merged(lists, &Reduction::cluster, [](const Reduction& each, std::size_t /*log*/) {
    each.update.apply(each.target, each.operand.data(), each.bytes);
    return true;
  });
}

void AccessLog::clear() {
  std::ranges::fill(regions_, RegionUse{});
  ranges_.clear();
  overwritten_.clear();
  old_.clear();
  reductions_.clear();
}

bool AccessLog::settle(std::span<AccessLog* const> logs, bool abandoned) {
  const bool independent = extend_histories(logs) && !abandoned && !have_overlap(logs);
  independent ? reduce(logs) : undo(logs);
  for (AccessLog* log : logs) log->clear();
  for (auto& writer : logs.front()->shared_->writers) writer.store(kNobody, std::memory_order_relaxed);
  return independent;
}

}  // namespace smsp::exec::computing
