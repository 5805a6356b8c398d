#include "timing/sm/mio/memory/load_store.hpp"

#include <bit>
#include <utility>

namespace smsp::mio {
namespace {

/// Turing's banks take half a warp in a cycle.
int wavefront_cycles_of(const Arch& arch) {
  const std::optional<int> pipe = arch.pipe_of(Role::shared_load);
  return pipe ? arch.interval({}, *pipe) : 1;
}

}  // namespace

LoadStore::LoadStore(const Arch& arch, std::span<const Job> jobs, Agenda& agenda, Outer& outer)
    : data_stage(arch.memory.load_store.warp_interval, wavefront_cycles_of(arch)),
      path_(arch.memory.load_store),
      l1_shape_(arch.memory.l1),
      cluster_(arch.memory.cluster),
      agenda_(agenda),
      outer_(outer),
      l1_(arch, jobs),
      queues_(arch.sub_partitions, {std::vector<Access>(path_.queue)}),
      order_(agenda.warps.size()),
      block_order_(agenda.barriers_passed.size()),
      credits_(path_.credits),
      stores_(l1_shape_.stores_in_flight),
      misses_(l1_.lines()),
      window_(path_.window),
      global_window_(path_.global_window) {}

void LoadStore::issue(int warp, const MemoryOp& op, const Step& step, Counters counters, Cycle now, int port_delay) {
  Queue& queue = queues_[agenda_.warps[warp].sub_partition];
  Access& access = queue.ring[index_in(queue, queue.waiting)];
  static constexpr Step::Details kOneWavefront{.lanes = 1, .ideal_wavefronts = 1, .wavefronts = 1};
  const Step::Details& details = op.role == Role::special ? kOneWavefront : step.details;
  access.op = &op;
  access.warp = warp;
  access.from = {agenda_.warps[warp].job, step.last};
  access.remote = details.ranks != 0;
  access.counters = counters;
  access.watchers = 0;
  access.epoch = agenda_.barriers_passed[agenda_.warps[warp].block];
  access.active = details.lanes != 0;
  access.stored_bytes = std::popcount(details.lanes) * op.stored_bytes;
  const int registers = access.active ? op.address_registers + op.data_registers : 0;
  const int read_cycles = registers * path_.register_cycles;
  access.read_cycles = read_cycles > 0 ? read_cycles + port_delay : 1;
  // A copy that bypasses L1 needs the banks only to write whole lines, several to a wavefront.
  const bool fills = op.role == Role::async_copy && op.bypasses_l1;
  const int ideal = fills ? details.ideal_wavefronts / path_.fill_lines : details.ideal_wavefronts;
  const int conflicts = fills ? 0 : std::max(details.wavefronts - ideal, 0);
  const bool is_shared = details.line_count == 0;
  access.wavefronts = ideal * path_.access_cost + conflicts * (is_shared ? path_.conflict_cost : path_.access_cost);
  if (is_shared) conflict_wavefronts += std::int64_t{conflicts} * path_.conflict_cost;
  access.groups = op.matrices ? 1 : std::max(ideal, 1);
  access.parts = access.active ? op.parts_by_wavefronts[std::clamp(ideal, 1, ResultParts::kMost) - 1] : ResultParts{};
  access.level = details.level;
  access.line_count = details.line_count;
  std::copy_n(step.lines.begin(), details.line_count, access.lines.begin());

  ++agenda_.warps[warp].unfinished;
  if (queue.waiting++ == 0) start_reading(queue, now);
  queue.opens = queue.waiting == path_.queue ? kNever : queue.ring[index_in(queue, queue.waiting)].freed;
}

bool LoadStore::held_up_by_global(int sub_partition) const {
  const Queue& queue = queues_[sub_partition];
  return queue.waiting == 0 || queue.ring[queue.oldest].line_count > 0;
}

void LoadStore::start_reading(const Queue& queue, Cycle now) {
  const Access& access = queue.ring[queue.oldest];
  agenda_.add(std::max(now, queue.reader_free) + access.read_cycles, Event::Kind::operands_read, access.warp);
}

/// A barrier does not wait for the accesses before it. Instead, those after it wait for them.
bool LoadStore::overtakes_barrier(const Access& access) const {
  const int block = agenda_.warps[access.warp].block;
  if (block_order_[block].epoch == access.epoch) return false;
  return std::ranges::any_of(queues_, [&](const Queue& queue) {
    for (int i = 0; i < queue.waiting; ++i) {
      const Access& other = queue.ring[index_in(queue, i)];
      if (other.epoch < access.epoch && agenda_.warps[other.warp].block == block) return true;
    }
    return false;
  });
}

int LoadStore::operands_read(int sub_partition, Cycle now) {
  Queue& queue = queues_[sub_partition];
  Access& access = queue.ring[queue.oldest];
  if (overtakes_barrier(access)) {
    fenced_ |= 1U << sub_partition;
    return 0;
  }
  BlockOrder& block = block_order_[agenda_.warps[access.warp].block];
  if (std::exchange(block.epoch, access.epoch) != access.epoch) block.earlier = block.all;
  queue.reader_free = std::max(now, credits_.next_free());
  // Data follows its address by a cycle. An access with no lanes takes that cycle too.
  const Cycle arrival = queue.reader_free + (access.op->data_registers > 0 || !access.active ? 1 : 0);
  access.freed = arrival + path_.release;
  const Cycle result = serve(access, arrival);
  if (access.parts.empty()) {
    agenda_.release(result, access.warp, access.counters.write);
  } else {
    agenda_.add(result, Event::Kind::result, access.warp, access.counters.write, access.parts.masks);
  }
  // Most loads need no event for their entry: nobody waits for it, and their result keeps the warp from draining.
  const bool opens = queue.opens == kNever;
  const bool outlasted = result >= access.freed && access.counters.write != kNoCounter;
  if (opens || access.counters.read != kNoCounter || !outlasted) {
    agenda_.add(access.freed, Event::Kind::entry_freed, access.warp, access.counters.read, opens ? 1 : 0);
  }
  if (opens) queue.opens = access.freed;

  --agenda_.warps[access.warp].unfinished;
  if (++queue.oldest == path_.queue) queue.oldest = 0;
  if (--queue.waiting > 0) start_reading(queue, now);
  for (; fenced_ != 0; fenced_ &= fenced_ - 1) {
    const Queue& other = queues_[std::countr_zero(fenced_)];
    agenda_.add(std::max(queue.reader_free, now + 1), Event::Kind::operands_read, other.ring[other.oldest].warp);
  }
  return access.watchers;
}

bool LoadStore::watch_last(int warp) {
  Queue& queue = queues_[agenda_.warps[warp].sub_partition];
  for (int i = queue.waiting - 1; i >= 0; --i) {
    Access& access = queue.ring[index_in(queue, i)];
    if (access.warp != warp) continue;
    ++access.watchers;
    return true;
  }
  return false;
}

/// Takes the access from the head of the FIFO through the tag stage and the data stage, and returns when it ends.
Cycle LoadStore::enter(UnorderedSlots& window, const Access& access, Cycle& order, int tag_cycles, Cycle arrival) {
  const Cycle entry = std::max({arrival, tags_free_, window.next_free()});
  credits_.occupy_until(entry + path_.credit_delay);
  const int interval = access.op->role == Role::shuffle ? 1 : path_.interval;
  tags_free_ = entry + Cycle{std::max(tag_cycles, interval)} * path_.access_cost;
  if (access.wavefronts > 0) head_cycles += std::int64_t{interval} * path_.access_cost;
  order = data_stage.pass(access.wavefronts, std::max(order, entry + tag_cycles - 1));
  window.occupy_until(order);
  return order;
}

/// Returns when the result is there.
Cycle LoadStore::serve(const Access& access, Cycle arrival) {
  const Role role = access.op->role;
  Order& order = order_[access.warp];
  if (access.line_count > 0) {
    const bool stores = role == Role::global_store || role == Role::global_atomic;
    const Cycle end = stores ? serve_store(access, arrival) : serve_load(access, arrival);
    const Cycle result = end + path_.result + path_.global_result + access.groups - 1;
    if (role == Role::async_copy && !access.op->bypasses_l1) shared_wavefronts += access.wavefronts;
    // A counter on the last of a warp's loads stands for them all, so their results keep their order.
    return role == Role::global_store ? result : order.loaded = std::max(order.loaded + access.groups, result);
  }
  if (role == Role::async_commit) {
    const Cycle end = enter(global_window_, access, order.global, 1, arrival);
    return std::max(end + path_.commit, order.loaded + path_.commit_after);
  }
  return serve_shared(access, arrival) + path_.result + access.groups - 1;
}

Cycle LoadStore::serve_shared(const Access& access, Cycle arrival) {
  BlockOrder& block = block_order_[agenda_.warps[access.warp].block];
  Cycle& order = order_[access.warp].shared;
  order = std::max(order, block.earlier);
  const Cycle end = enter(window_, access, order, access.op->role == Role::special ? path_.thread_index : 1, arrival);
  block.all = std::max(block.all, end);
  shared_wavefronts += access.wavefronts;
  if (!access.remote) return end;
  remote_free_ = std::max(remote_free_, end) + access.groups * kLineBytes / cluster_.bytes;
  return remote_free_ + cluster_.latency;
}

/// When the line's sectors are in L1, or at its door.
Cycle LoadStore::fetch(const Access& access, LineAccess line) {
  if (access.level == MemoryLevel::l1) return 0;
  if (access.level || access.op->bypasses_l1) return miss(access, line);
  L1Cache::Line& entry = l1_.find(line.line);
  line.sectors &= ~entry.sectors;
  if (line.sectors != 0) l1_.fill(entry, line.sectors, miss(access, line));
  return entry.filled;
}

/// A copy that bypasses L1 lands in shared memory, and so needs no line to be free.
Cycle LoadStore::miss(const Access& access, LineAccess line) {
  const bool copies = access.op->role == Role::async_copy;
  const bool needs_line = !copies || !access.op->bypasses_l1;
  if (needs_line) tags_free_ = std::max(tags_free_, misses_.next_free());
  const bool merges = copies || !access.op->bypasses_l1;
  const Cycle arrival = outer_.read(access.from, line, access.level, merges, tags_free_);
  if (needs_line) misses_.occupy_until(arrival);
  return arrival;
}

/// A miss pays for its wavefronts at once, and their time again when its lines are there: hits overtake it.
Cycle LoadStore::serve_load(const Access& access, Cycle arrival) {
  const int tag_cycles = (access.line_count + l1_shape_.tags_per_cycle - 1) / l1_shape_.tags_per_cycle;
  const Cycle end = enter(global_window_, access, order_[access.warp].global, tag_cycles, arrival);
  const std::uint64_t fills_before = l1_.fills();
  Cycle fetched = 0;
  for (int i = 0; i < access.line_count; ++i) fetched = std::max(fetched, fetch(access, access.lines[i]));
  const bool waits_for_earlier_miss =
      fetched > end && l1_.fills() == fills_before && !access.level && !access.op->bypasses_l1;
  if (waits_for_earlier_miss) {
    tags_free_ += Cycle{l1_shape_.replay} * path_.access_cost;
    head_cycles += std::int64_t{l1_shape_.replay} * path_.access_cost;
  }
  return fetched > arrival ? std::max(end, fetched + data_stage.duration(access.groups * path_.access_cost)) : end;
}

/// Stores write through L1 and leave their sectors there. Those to local memory never leave L2, since each thread
/// writes the same few words again and again. Atomics act in L2.
Cycle LoadStore::serve_store(const Access& access, Cycle arrival) {
  const MemoryOp& op = *access.op;
  const bool atomic = op.role == Role::global_atomic;
  const int tag_cycles = op.local ? 1 : access.line_count * l1_shape_.store_cycles;
  Cycle end = enter(global_window_, access, order_[access.warp].global, tag_cycles, arrival);
  const std::span lines(access.lines.data(), access.line_count);
  int sectors = 0;
  for (const LineAccess line : lines) sectors += std::popcount(static_cast<unsigned>(line.sectors));
  const bool in_part = !access.level && op.fills_in_part(access.stored_bytes / std::max(sectors, 1));
  const std::optional<MemoryLevel> level = atomic || op.local ? access.level.value_or(MemoryLevel::l2) : access.level;
  for (const LineAccess line : lines) {
    if (!access.level && !atomic) {
      L1Cache::Line& entry = l1_.find(line.line);
      if ((line.sectors & ~entry.sectors) != 0) l1_.fill(entry, line.sectors, 0);
    }
    if (access.level == MemoryLevel::l1) continue;
    tags_free_ = std::max(tags_free_, stores_.next_free());
    // An atomic that returns its old values fetches its line as a read does.
    const bool reduces = atomic && op.result_registers == 0;
    stores_.occupy_until(reduces || in_part ? outer_.update(access.from, line, access.level, tags_free_)
                                            : outer_.write(access.from, line, level, tags_free_));
    if (op.result_registers > 0) end = std::max(end, outer_.read_atomic(access.from, line, access.level, tags_free_));
  }
  return end;
}

void LoadStore::describe(Description& state) const {
  for (const Queue& queue : queues_) {
    state.value(queue.waiting);
    for (int i = queue.waiting; i < path_.queue; ++i) state.time(queue.ring[index_in(queue, i)].freed);
    state.time(queue.reader_free);
    for (int i = 0; i < queue.waiting; ++i) {
      const Access& access = queue.ring[index_in(queue, i)];
      state.value(std::bit_cast<std::intptr_t>(access.op));
      for (const int word : {access.warp, access.read_cycles, access.wavefronts, access.groups, access.watchers,
                             int{access.active}, int{access.remote}, access.line_count, access.stored_bytes}) {
        state.value(word);
      }
      state.value(access.parts.masks);
      state.value(access.level ? static_cast<int>(*access.level) : -1);
      state.value(static_cast<int>(block_order_[agenda_.warps[access.warp].block].epoch == access.epoch));
      state.value(agenda_.barriers_passed[agenda_.warps[access.warp].block] - access.epoch);
      for (int k = 0; k < access.line_count; ++k) state.value(std::bit_cast<std::int64_t>(access.lines[k]));
    }
  }
  for (const Order& order : order_) {
    for (const Cycle end : {order.shared, order.global, order.loaded + path_.commit_after}) state.time(end);
  }
  for (std::size_t slot = 0; slot < block_order_.size(); ++slot) {
    const BlockOrder& block = block_order_[slot];
    state.value(std::min<std::int64_t>(agenda_.barriers_passed[slot] - block.epoch, path_.queue));
    state.time(block.all);
    state.time(block.earlier);
  }
  state.time(tags_free_);
  state.time(remote_free_);
  state.value(fenced_);
  window_.describe(state);
  global_window_.describe(state);
  credits_.describe(state);
  stores_.describe(state);
  misses_.describe(state);
  data_stage.describe(state);
  l1_.describe(state);
}

}  // namespace smsp::mio
