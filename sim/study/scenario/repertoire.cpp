#include "study/scenario/repertoire.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exec/launch/deadlock.hpp"
#include "study/scenario/launches.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"

namespace smsp {
namespace {

constexpr std::size_t kMostBytesOfGrids = std::size_t{256} << 20;

std::optional<double> bytes_of_buffers(const record::Work& work) {
  if (const auto* transfer = std::get_if<MemoryTransfer>(&work))
    return transfer->destination() ? static_cast<double>(transfer->bytes) : 0;
  const auto* call = std::get_if<LibraryCall>(&work);
  if (call == nullptr) return std::nullopt;
  double bytes = 0;
  for (const Buffer& buffer : call->buffers) bytes += static_cast<double>(buffer.bytes.value_or(0));
  return bytes;
}

std::vector<Buffer> buffers_with_content(const record::Work& launch) {
  std::vector<Buffer> buffers = std::get<record::KernelWork>(launch).launch.buffers;
  std::erase_if(buffers, [](const Buffer& buffer) { return !buffer.content || buffer.content->empty(); });
  return buffers;
}

}  // namespace

std::size_t Repertoire::add(record::Work work, record::Identity identity) {
  Kind& kind =
      kinds_.try_emplace(identity.kind, Kind{.first = works_.size(), .bytes = bytes_of_buffers(work)}).first->second;
  works_.push_back({std::move(work), std::move(identity), &kind});
  return works_.size() - 1;
}

void Repertoire::make_grid(Kind& kind) const {
  const auto& launch = std::get<record::KernelWork>(work(kind.first));
  try {
    if (launch.kernel->unreadable) throw InputError(*launch.kernel->unreadable);
    kind.grid = execute_grid(launch.kernel->code, launch.launch, arch_, every_block_);
    kind.bytes_read.clear();
    for (const Buffer& buffer : buffers_with_content(work(kind.first)))
      kind.bytes_read.push_back(kind.grid->launch->survey_plan().buffers.bytes_read(buffer.address));
    if (kind.bytes) return;
    grid::L2Cache empty(arch_);
    const grid::Traffic traffic = pass_through_l2(kind.grid->requests, empty);
    kind.bytes = std::round(traffic.device_read_bytes + traffic.device_write_bytes);
  } catch (const exec::Deadlock&) {
    kind.failure = std::current_exception();
  } catch (const InputError&) {
    kind.failure = std::current_exception();
  }
}

void Repertoire::make_grids(std::vector<Kind*> kinds) const {
  std::erase_if(kinds, [](const Kind* kind) { return kind->grid || kind->failure; });
  std::ranges::sort(kinds, {}, &Kind::first);
  kinds.erase(std::unique(kinds.begin(), kinds.end()), kinds.end());
  for_each_index(kinds.size(), [&](std::size_t index) { make_grid(*kinds[index]); });
}

/// A buffer in a pool is captured with whatever lies behind its own data.
bool Repertoire::reads_the_same(std::size_t number, const Kind& surveyed) const {
  if (surveyed.failure) return false;
  auto bytes = surveyed.bytes_read.begin();
  return std::ranges::equal(buffers_with_content(work(number)), buffers_with_content(work(surveyed.first)),
                            [&](const Buffer& own, const Buffer& other) {
                              const std::uint64_t read = *bytes++;
                              return own.content->compare(0, read, *other.content, 0, read) == 0;
                            });
}

void Repertoire::survey(std::span<const std::size_t> works) {
  std::vector<std::size_t> launches(works.begin(), works.end());
  std::erase_if(launches, [&](std::size_t work) { return !is_launch(work); });
  std::vector<Kind*> kinds;
  for (const std::size_t work : launches) {
    if (by_outline_.try_emplace(identity(work).outline, works_[work].kind).second) kinds.push_back(works_[work].kind);
  }
  make_grids(std::exchange(kinds, {}));
  for (const std::size_t work : launches) {
    Kind*& kind = works_[work].kind;
    Kind* const earlier = by_outline_.at(identity(work).outline);
    if (kind != earlier && !kind->grid && reads_the_same(work, *earlier)) kind = earlier;
    kind->last_use = ++turn_;
    kinds.push_back(kind);
  }
  make_grids(std::move(kinds));
}

std::shared_ptr<const grid::Grid> Repertoire::grid_of(std::size_t work) {
  survey({&work, 1});
  return works_[work].kind->grid;
}

void Repertoire::forget_old_grids() {
  std::vector<Kind*> surveyed;
  for (auto& [name, kind] : kinds_) {
    if (kind.grid) surveyed.push_back(&kind);
  }
  std::ranges::sort(surveyed, std::greater<>(), &Kind::last_use);
  std::size_t bytes = 0;
  for (Kind* kind : surveyed) {
    if ((bytes += kind->grid->size_in_memory()) > kMostBytesOfGrids) kind->grid.reset();
  }
}

std::vector<grid::Move> Repertoire::moves_of(std::size_t work) const {
  const std::vector<std::uint64_t>& surveyed = identity(first_of_kind(work)).pointers;
  std::vector<grid::Move> moves;
  for (std::size_t index = 0; index < surveyed.size(); ++index)
    moves.push_back({surveyed[index], identity(work).pointers[index]});
  std::ranges::sort(moves, {}, &grid::Move::from);
  return moves;
}

void Repertoire::leave_in_l2(std::size_t work) {
  if (const auto* transfer = std::get_if<MemoryTransfer>(&works_[work].work)) {
    pass_through_l2(transfer->buffers, transfer->destination(), l2_);
  } else if (const auto* call = std::get_if<LibraryCall>(&works_[work].work)) {
    pass_through_l2(call->buffers, call->result, l2_);
  } else if (const std::shared_ptr<const grid::Grid> grid = grid_of(work)) {
    const ActivityTimer timer(Activity::l2);
    pass_through_l2(grid->requests, l2_, moves_of(work));
  }
}

void Repertoire::pass_over(std::size_t work) {
  not_in_l2_.erase(std::exchange(works_[work].passed_at, ++turn_));
  not_in_l2_[turn_] = work;
}

/// Only the last works count, as far back as they can have left anything.
void Repertoire::catch_up_l2() {
  std::vector<std::size_t> latest;
  double brought = 0;
  for (auto passed = not_in_l2_.rbegin(); passed != not_in_l2_.rend() && brought < flushing_bytes(); ++passed) {
    latest.push_back(passed->second);
    if (!bytes(latest.back())) grid_of(latest.back());
    brought += bytes(latest.back()).value_or(0);
  }
  not_in_l2_.clear();
  survey(latest);
  std::for_each(latest.rbegin(), latest.rend(), [&](std::size_t work) { leave_in_l2(work); });
}

grid::Conditions Repertoire::run(std::size_t work, const grid::Grid* before, bool cold_code) {
  catch_up_l2();
  const std::shared_ptr<const grid::Grid> grid = grid_of(work);
  const ActivityTimer timer(Activity::l2);
  return next_conditions(*grid, before, cold_code, l2_, arch_, moves_of(work));
}

}  // namespace smsp
