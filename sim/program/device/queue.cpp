#include "program/device/queue.hpp"

#include <algorithm>
#include <unordered_set>

#include "support/log.hpp"

namespace smsp::device {
namespace {

/// Each takes a few hundred bytes.
constexpr std::size_t kMostWaitingRegions = 1 << 20;
/// Finding a footprint takes about as long as this many warp instructions, however small the launch.
constexpr std::uint64_t kEffortOfFootprint = 1 << 16;
constexpr std::size_t kMostSpans = 1 << 12;

bool writes_for_host(const QueuedLaunch& launch) {
  return std::ranges::any_of(launch.regions,
                             [](const Region& region) { return region.is_on_host() && region.may_write; });
}

bool follows_product(const Contents& contents) {
  return std::ranges::any_of(contents.pieces(), [](const Contents::Piece& piece) {
    return piece.value->producer && piece.value->producer->follows_product;
  });
}

/// Where its producer writes the piece, unless it is all of a region.
std::optional<Range> part_of_results(const Contents::Piece& piece) {
  for (const Region& region : piece.value->producer->regions) {
    if (piece.bytes < piece.value->bytes && region.after.lock().get() == piece.value)
      return range_of(region.range.lower() + piece.offset_in_value, piece.bytes);
  }
  return std::nullopt;
}

}  // namespace

void Queue::add(const std::shared_ptr<QueuedLaunch>& launch) {
  launch->order = runner.counts.launched;
  launch->is_due = launch->is_urgent || std::ranges::any_of(launch->regions, &Region::is_on_host);
  if (runner.recall(*launch)) return;
  launch->follows_product = launch->call->library || launch->call->kernel->multiplies_matrices ||
                            std::ranges::any_of(launch->regions, [](const Region& region) {
                              return region.before && follows_product(*region.before);
                            });
  waiting_.push_back(launch);
  regions_waiting_ += launch->regions.size() + 1;
  if (!launch->is_due) return;
  due_.push_back(launch);
  for (const Region& region : launch->regions) {
    if (region.is_on_host()) (region.may_write ? written_by_due_ : read_by_due_) += region.range;
  }
}

/// Finding the footprint can take as long as computing the launch. It pays if it may spare this launch, of whose
/// results only `needed` is, or an earlier one whose results are not known.
bool Queue::is_worth_narrowing(const QueuedLaunch& launch, std::optional<Range> needed) {
  const auto waits = [](const Region& region) { return region.before && !region.before->digest(); };
  if (launch.call->effort() <= kEffortOfFootprint) return std::ranges::any_of(launch.regions, waits);
  if (!needed && std::ranges::none_of(launch.regions, waits)) return false;

  if (spans_.size() >= kMostSpans) spans_.clear();
  if (!spans_.contains(launch.call->digest)) spans_[launch.call->digest] = span_of(*launch.call, arch_);
  const Span& span = spans_[launch.call->digest];
  return std::ranges::any_of(launch.regions, [&](const Region& region) {
    const Range written = hull_within(span.written, region.range);
    if (needed && contains(region.range, *needed) && !intersects(written, *needed)) return true;
    return waits(region) && hull_within(span.read, region.range) != region.range;
  });
}

bool Queue::try_to_narrow(QueuedLaunch& launch, std::optional<Range> needed) {
  if (launch.is_narrowed || launch.failure || !is_worth_narrowing(launch, needed)) return false;
  launch.is_narrowed = true;
  const Footprint* footprint = launch.call->footprint(arch_);
  if (footprint != nullptr) launch.narrow(*footprint);
  return footprint != nullptr;
}

Queue::Launches Queue::producers_of(const Contents& contents) {
  for (;;) {
    std::vector<std::pair<std::shared_ptr<QueuedLaunch>, std::optional<Range>>> found;
    for (const Contents::Piece& piece : contents.pieces()) {
      if (piece.value->producer) found.emplace_back(piece.value->producer, part_of_results(piece));
    }
    bool has_changed = false;
    Launches producers;
    for (const auto& [producer, part] : found) {
      has_changed |= try_to_narrow(*producer, part);
      producers.push_back(producer);
    }
    if (!has_changed) return producers;
  }
}

void Queue::run_with_predecessors(Launches wanted, bool is_settling) {
  Launches needed;
  std::unordered_set<const QueuedLaunch*> seen;
  while (!wanted.empty()) {
    const std::shared_ptr<QueuedLaunch> launch = std::move(wanted.back());
    wanted.pop_back();
    if (!seen.insert(launch.get()).second) continue;
    try_to_narrow(*launch, std::nullopt);
    launch->is_narrowed = true;
    needed.push_back(launch);
    for (const Region& region : launch->regions) {
      if (region.before) std::ranges::move(producers_of(*region.before), std::back_inserter(wanted));
    }
  }
  if (!is_settling && std::ranges::any_of(needed, &QueuedLaunch::is_due)) settle();
  std::ranges::sort(needed, {}, &QueuedLaunch::order);
  for (std::shared_ptr<QueuedLaunch>& launch : needed) runner.run(*std::exchange(launch, nullptr));
}

void Queue::compute(const Contents& contents) { run_with_predecessors(producers_of(contents), false); }

bool Queue::costs_at_most(const Contents& contents, std::uint64_t effort) {
  std::unordered_set<const QueuedLaunch*> seen;
  std::uint64_t total = 0;
  for (std::vector<const Contents*> inputs = {&contents}; !inputs.empty() && total <= effort;) {
    const std::vector<Contents::Piece> pieces = inputs.back()->pieces();
    inputs.pop_back();
    for (const Contents::Piece& piece : pieces) {
      const QueuedLaunch* producer = piece.value->producer.get();
      if (producer == nullptr || !seen.insert(producer).second) continue;
      total += producer->call->effort();
      for (const Region& region : producer->regions) {
        if (region.before) inputs.push_back(region.before.get());
      }
    }
  }
  return total <= effort;
}

bool Queue::is_out_of_reach(const Contents& contents, std::uint64_t effort) {
  return follows_product(contents) && !costs_at_most(contents, effort);
}

void Queue::settle() {
  for (; !due_.empty(); due_.pop_front()) {
    const std::shared_ptr<QueuedLaunch>& launch = due_.front();
    launch->is_due = false;
    if (launch->is_urgent || writes_for_host(*launch)) {
      if (!launch->is_done)
        log_line(launch->is_urgent ? "computing a launch that cannot wait"
                                   : "computing a launch that may write host memory");
      run_with_predecessors({launch}, true);
    } else if (launch.use_count() > 1) {
      for (Region& region : launch->regions) {
        if (!region.is_on_host()) continue;
        const auto copy = std::make_shared<Value>();
        copy->bytes = bytes_in(region.range);
        copy->digest = host_memory_.digest(region.range);
        copy->storage = store_.find(*copy->digest);
        if (!copy->storage) {
          copy->storage = store_.make(copy->bytes);
          copy->storage->write(0, host_memory_.view(region.range));
          store_.label(copy->storage, copy->digest);
        }
        region.before = std::make_shared<Contents>(copy);
      }
    }
  }
  read_by_due_.clear();
  written_by_due_.clear();
  host_memory_.hand_back();
}

bool Queue::is_busy_with(const Range& allocation, bool to_write) const {
  return intersects(written_by_due_, allocation) || (to_write && intersects(read_by_due_, allocation));
}

bool Queue::has_results_for_host() const { return !written_by_due_.empty(); }

bool Queue::compute_oldest() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    const std::shared_ptr<QueuedLaunch> launch = waiting_.front().lock();
    if (!launch || launch->is_done) continue;
    log_line("computing the oldest launch, to save memory");
    regions_waiting_ -= std::min(regions_waiting_, launch->regions.size() + 1);
    run_with_predecessors({launch}, false);
    return true;
  }
  regions_waiting_ = 0;
  return false;
}

void Queue::compute_latest(const Kernel& kernel) {
  for (auto entry = waiting_.rbegin(); entry != waiting_.rend(); ++entry) {
    const std::shared_ptr<QueuedLaunch> launch = entry->lock();
    if (!launch || launch->call->kernel != &kernel) continue;
    log_line("computing a launch whose timing has failed");
    return run_with_predecessors({launch}, false);
  }
}

bool Queue::is_too_long() {
  constexpr std::size_t kRegionsBetweenCounts = 1 << 12;
  if (regions_waiting_ > std::min(next_count_at_, kMostWaitingRegions + kRegionsBetweenCounts)) {
    regions_waiting_ = 0;
    std::erase_if(waiting_, [&](const std::weak_ptr<QueuedLaunch>& entry) {
      const std::shared_ptr<QueuedLaunch> launch = entry.lock();
      if (!launch || launch->is_done) return true;
      regions_waiting_ += launch->regions.size() + 1;
      return false;
    });
    next_count_at_ = 2 * regions_waiting_ + kRegionsBetweenCounts;
  }
  return regions_waiting_ > kMostWaitingRegions;
}

}  // namespace smsp::device
