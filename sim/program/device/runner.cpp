#include "program/device/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "support/log.hpp"

namespace smsp::device {
namespace {

constexpr std::size_t kMostOutcomes = 1 << 18;

/// Hashing may add a few percent to the time of a launch, and no more.
bool is_worth_hashing(const Region& region, const Call& call) {
  constexpr std::uint64_t kAlwaysBytes = 64 << 10;
  constexpr std::uint64_t kBytesForInstruction = 64;
  return bytes_in(region.range) <= kAlwaysBytes + kBytesForInstruction * call.instructions;
}

Digest key_of(const QueuedLaunch& launch, const std::vector<Digest>& digests) {
  std::vector<std::uint64_t> parts = {launch.call->digest};
  for (std::size_t index = 0; index < digests.size(); ++index)
    parts.insert(parts.end(), {launch.regions[index].range.lower(), digests[index]});
  return digest_of_parts(parts);
}

bool lists(const std::vector<std::uint64_t>& addresses, const Region& region) {
  return !region.is_freed && std::ranges::count(addresses, region.range.lower()) > 0;
}

void resolve(const Region& region, std::shared_ptr<Storage> storage, Digest digest) {
  const std::shared_ptr<Value> value = region.after.lock();
  if (!value || !value->producer) return;
  value->digest = digest;
  value->storage = std::move(storage);
  if (value->storage) value->producer.reset();
}

void leave_unchanged(const Region& region) {
  const std::shared_ptr<Value> value = region.after.lock();
  if (!value || !value->producer) return;
  value->parts = std::make_shared<const Contents>(*region.before);
  value->producer.reset();
}

exec::Computed compute_library_work(const LibraryWork& work, const std::vector<exec::Allocation>& regions) {
  std::map<std::uint64_t, std::byte*, std::greater<>> by_address;
  exec::Computed computed{work.effort};
  for (const exec::Allocation& region : regions) {
    by_address[region.address] = region.data;
    const Range range = range_of(region.address, region.bytes);
    if (intersects(work.footprint.may_read, range)) computed.read.push_back(region.address);
    if (intersects(work.footprint.may_write, range)) computed.written.push_back(region.address);
  }
  work.compute([&](std::uint64_t address) {
    const auto& [start, data] = *by_address.lower_bound(address);
    return data + (address - start);
  });
  return computed;
}

}  // namespace

std::optional<Runner::Digests> Runner::digests_before(const QueuedLaunch& launch) {
  Digests digests;
  for (const Region& region : launch.regions) {
    // What the host can see is not settled until the launch's turn comes.
    if (region.is_on_host() && (launch.is_due || !is_worth_hashing(region, *launch.call))) return std::nullopt;
    const std::optional<Digest> digest = region.is_freed       ? 0
                                         : region.is_on_host() ? host_memory_.digest(region.range)
                                                               : region.before->digest();
    if (!digest) return std::nullopt;
    digests.push_back(*digest);
  }
  return digests;
}

bool Runner::recall(QueuedLaunch& launch) {
  const std::optional<Digests> before = launch.call->instructions > 0 ? digests_before(launch) : std::nullopt;
  const auto outcome = before ? outcomes_.find(key_of(launch, *before)) : outcomes_.end();
  if (outcome == outcomes_.end()) return false;
  bool is_whole = true;
  for (std::size_t index = 0; index < before->size(); ++index) {
    const Region& region = launch.regions[index];
    const Digest after = outcome->second[index];
    after == (*before)[index] ? leave_unchanged(region) : resolve(region, store_.find(after), after);
    const std::shared_ptr<Value> value = region.after.lock();
    is_whole &= region.is_on_host() ? after == (*before)[index] : !value || !value->producer;
  }
  if (!is_whole) return false;
  ++counts.repeated;
  launch.is_done = true;
  launch.regions.clear();
  return true;
}

void Runner::run(QueuedLaunch& launch) {
  if (launch.failure) std::rethrow_exception(launch.failure);
  if (launch.is_done || recall(launch)) return;
  try {
    compute(launch);
  } catch (const exec::KernelFault&) {
    ++counts.computed;
    launch.failure = std::current_exception();
    throw;
  } catch (...) {
    launch.failure = std::current_exception();
    throw;
  }
  ++counts.computed;
  launch.is_done = true;
  launch.regions.clear();
}

/// A launch writes in place unless somebody else holds the earlier contents.
std::shared_ptr<Storage> Runner::storage_for(Region& region) {
  computed_on += region.range;
  if (region.may_write && region.before.use_count() > 1) region.before = std::make_shared<Contents>(*region.before);
  std::shared_ptr<Storage> storage = region.before->flatten(store_);
  if (!region.may_write) return storage;
  region.before = std::make_shared<Contents>(Contents::filled(bytes_in(region.range), {}));
  if (storage.use_count() == 1) {
    store_.label(storage, std::nullopt);
    return storage;
  }
  std::shared_ptr<Storage> copy = store_.make(storage->bytes().size());
  copy->write(0, storage->bytes());
  return copy;
}

void Runner::compute(QueuedLaunch& launch) {
  Call& call = *launch.call;
  if (!call.library && call.kernel->unreadable) throw InputError(*call.kernel->unreadable);
  log_line(fmt::format("computing {}", call.library ? "a library call" : call.kernel->name));
  const bool uses_heap = !call.library && call.kernel->reach.uses_heap;
  const std::optional<Digests> all_before = digests_before(launch);
  bool has_printed = false;
  const auto printer = [&](bool is_error) {
    return [&, is_error](std::string_view text) {
      has_printed = true;
      host_.print(text, is_error);
    };
  };
  exec::Device device{.heap = uses_heap ? &heap : nullptr,
                      .print = printer(false),
                      .print_error = printer(true),
                      .progress = [&](std::uint64_t done, std::uint64_t blocks) { host_.progress(done, blocks); }};
  if (call.module != nullptr) device.variables = call.module->addresses;
  if (call.textures) device.textures = *call.textures;
  Digests digests;
  std::vector<std::shared_ptr<Storage>> storages;
  for (Region& region : launch.regions) {
    digests.push_back(region.before ? *region.before->digest() : 0);
    storages.push_back(region.before ? storage_for(region) : nullptr);
    std::byte* data = region.before         ? storages.back()->bytes().data()
                      : region.is_on_host() ? host_memory_.view(region.range).data()
                                            : nullptr;
    device.allocations.push_back({region.range.lower(), bytes_in(region.range), data, region.name});
  }

  const exec::Computed computed = call.library ? compute_library_work(*call.library, device.allocations)
                                               : exec::compute(*call.kernel->code, call.launch, arch_, device);
  call.instructions = computed.instructions;
  counts.instructions += computed.instructions;
  counts.read_timer += computed.reads_clock ? 1 : 0;

  bool can_recall = !has_printed && !uses_heap;
  bool reads_own_results = false;
  for (std::size_t index = 0; index < digests.size(); ++index) {
    const Region& region = launch.regions[index];
    const bool is_written = lists(computed.written, region);
    if (is_written && !region.may_write) {
      throw exec::KernelFault(
          exec::Fault::illegal_address,
          fmt::format("{} wrote to the allocation at {:#x}, through a pointer that leads to another", call.kernel->name,
                      region.range.lower()));
    }
    reads_own_results |= is_written && lists(computed.read, region);
    if (region.is_on_host()) {
      if (is_written) host_memory_.has_changed(region.range);
      can_recall &= is_worth_hashing(region, call);
      if (can_recall) digests[index] = host_memory_.digest(region.range);
    } else if (region.may_write && !region.is_freed) {
      if (is_written) {
        digests[index] = is_worth_hashing(region, call) ? digest_of(storages[index]->bytes())
                                                        : digest_of_parts({launch.order, index, 0, 0});
      }
      store_.label(storages[index], digests[index]);
      resolve(region, storages[index], digests[index]);
    }
  }
  if (can_recall && all_before) remember(launch, *all_before, digests);
  // It would write the same again.
  if (can_recall && !reads_own_results) remember(launch, digests, digests);
}

void Runner::remember(const QueuedLaunch& launch, const Digests& before, const Digests& after) {
  if (outcomes_.size() >= kMostOutcomes) outcomes_.clear();
  outcomes_[key_of(launch, before)] = after;
}

}  // namespace smsp::device
