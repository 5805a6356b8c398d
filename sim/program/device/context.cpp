#include "program/device/context.hpp"

#include <algorithm>
#include <bit>

namespace smsp::device {
namespace {

constexpr std::size_t kMostCalls = 1 << 16;
/// Of one kernel and grid, unless it costs as little as it does to queue it.
constexpr int kMostChecks = 4;
constexpr std::uint64_t kEffortOfFreeCheck = 1 << 14;

Digest digest_of_text(const std::string& text) { return digest_of(std::as_bytes(std::span(text))); }

Digest digest_of_shape(const Kernel& kernel, const Module& module, const Launch& launch) {
  std::vector<std::uint64_t> parts = {std::bit_cast<std::uintptr_t>(&kernel), std::bit_cast<std::uintptr_t>(&module),
                                      digest_of_text(*launch.arguments.front().content),
                                      static_cast<std::uint64_t>(launch.shared_bytes.value_or(0)), launch.cooperative};
  for (const Dim3& sizes : {*launch.grid, launch.block, launch.cluster.value_or(Dim3{})})
    parts.insert(parts.end(), {sizes.x, sizes.y, sizes.z});
  return digest_of_parts(parts);
}

bool has_assertions(const Reach& reach) { return std::ranges::count(reach.roots, "__assertfail", &Root::symbol) > 0; }

bool is_cheap(const QueuedLaunch& launch) {
  return launch.call->effort() <= kSpareEffort && std::ranges::all_of(launch.regions, [](const Region& region) {
           return !region.before || Queue::costs_at_most(*region.before, kSpareEffort);
         });
}

bool is_out_of_reach(const QueuedLaunch& launch) {
  return std::ranges::any_of(launch.regions, [](const Region& region) {
    return region.before && Queue::is_out_of_reach(*region.before, kSpareEffort);
  });
}

}  // namespace

Context::Context(const Arch& arch, Host& host, const ContextOptions& options)
    : arch_(arch),
      host_(host),
      options_(options),
      host_memory_(host),
      queue_(arch, host, host_memory_, store_),
      memory_(host, host_memory_, store_, queue_, options.spare_bytes),
      tables_(memory_, host_memory_, queue_),
      timing_data_(arch, host, host_memory_, memory_, queue_, options.content_bytes) {}

/// Null if a kernel that computes nothing has written it.
Content Context::constant_content(const Allocation& variable) {
  if (intersects(memory_.stale, variable.range)) return nullptr;
  queue_.compute(*variable.contents);
  auto& [digest, content] = constants_[variable.address()];
  if (std::exchange(digest, *variable.contents->digest()) != digest || !content)
    content = std::make_shared<const std::string>(variable.contents->text());
  return content;
}

std::shared_ptr<Call> Context::call_of(const Kernel& kernel, const Module& module, Launch launch) {
  std::vector<Digest> parts = {digest_of_shape(kernel, module, launch)};
  for (const auto& [offset, address] : module.constants) {
    const Content content = constant_content(*memory_.find(address));
    if (content) launch.constants.push_back({kVariablesBank, offset, content});
    parts.push_back(content ? constants_[address].first : 0);
  }
  for (const auto& [slot, name] : kernel.reach.variables) {
    const auto variable = module.addresses.find(name);
    if (variable == module.addresses.end()) continue;
    const auto bytes = std::bit_cast<std::array<char, sizeof(std::uint64_t)>>(variable->second);
    launch.constants.push_back(
        {slot.first, slot.second, std::make_shared<const std::string>(bytes.begin(), bytes.end())});
  }
  const bool uses_textures = kernel.reach.reads_textures || kernel.reach.reads_anywhere;
  if (uses_textures) parts.push_back(texture_changes_);
  if (calls_.size() >= kMostCalls) calls_.clear();
  const Digest digest = digest_of_parts(parts);
  std::shared_ptr<Call>& call = calls_[digest];
  if (call) {
    call->is_new = false;
    return call;
  }
  call = std::make_shared<Call>();
  call->kernel = &kernel;
  call->module = &module;
  call->launch = std::move(launch);
  if (uses_textures) call->textures = textures_;
  call->digest = digest;
  return call;
}

/// Launches of one kind share the look.
bool Context::is_seen_to_stray(const Call& call, const Allocations& pointed_to) {
  const auto [strays, is_new] = strays_.try_emplace(host_.kind_of(call).name);
  if (!is_new) return strays->second;
  const auto [first, last] = end_spans_of(call, arch_);
  const auto is_elsewhere = [&](const Range& read) {
    Allocation* const allocation = memory_.find(read.lower());
    return allocation != nullptr && !pointed_to.contains(allocation);
  };
  return strays->second =
             !first.is_whole || !last.is_whole || std::ranges::any_of(first.read + last.read, is_elsewhere);
}

void Context::enqueue(const std::shared_ptr<Call>& call, const Targets::Uses& uses) {
  const Reach& reach = call->kernel->reach;
  const auto launch = std::make_shared<QueuedLaunch>();
  launch->call = call;
  for (const auto& [allocation, use] : uses.allocations) add_region(*launch, *allocation, use.writes, use.varies);
  // Many of PyTorch's kernels check their indices or types, which is no reason to compute a model.
  const bool asserts = has_assertions(reach);
  // Nor is a benchmark's thousandth repeat worth checking.
  const bool is_checked = checks_of(*call) < kMostChecks &&
                          ((asserts && is_cheap(*launch)) || (uses.is_in_doubt && !is_out_of_reach(*launch)));
  if ((asserts || uses.is_in_doubt) && call->effort() > kEffortOfFreeCheck) ++checks_of(*call);
  // What malloc() returns depends on all earlier calls of it, so those launches keep their order.
  launch->is_urgent = options_.values == Values::all || is_checked || (reach.prints && !asserts) || reach.uses_heap;
  queue_.add(launch);
}

void Context::add_region(QueuedLaunch& launch, Allocation& allocation, bool writes, bool varies) {
  Region& region = launch.regions.emplace_back(
      Region{allocation.range, allocation.name, writes, varies, allocation.is_freed, allocation.contents});
  if (!writes || !allocation.contents) return;
  allocation.contents = std::make_shared<Contents>(launch.promise(region));
  memory_.known += allocation.range;
}

void Context::call_library(LibraryWork work) {
  ++queue_.runner.counts.launched;
  if (options_.values == Values::none) {
    memory_.known -= work.footprint.may_write;
    memory_.stale += work.footprint.may_write;
    return;
  }
  const auto launch = std::make_shared<QueuedLaunch>();
  launch->is_urgent = options_.values == Values::all;
  for (Ranges left = work.footprint.may_read + work.footprint.may_write; !left.empty();) {
    Allocation& allocation = *memory_.find(left.begin()->lower());
    add_region(*launch, allocation, intersects(work.footprint.may_write, allocation.range), false);
    left -= allocation.range;
  }
  launch->narrow(work.footprint);
  launch->is_narrowed = true;
  launch->call = std::make_shared<Call>();
  launch->call->digest = work.digest;
  launch->call->instructions = work.effort;
  launch->call->library = std::move(work);
  queue_.add(launch);
}

std::string Context::read(const Range& range) {
  const Allocation& allocation = *memory_.find(range.lower());
  if (allocation.contents) {
    const Contents part = allocation.contents_of(range);
    queue_.compute(part);
    return part.text();
  }
  if (queue_.is_busy_with(range, false)) queue_.settle();
  std::string bytes(bytes_in(range), '\0');
  host_memory_.read(range.lower(), std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

TimedInputs Context::launch(const Kernel& kernel, const Module& module, Launch launch, bool is_timed) {
  exec::DeviceHeap& heap = queue_.runner.heap;
  if (kernel.reach.uses_heap && heap.address == 0)
    heap = {memory_.allocate(heap_bytes_, MemoryKind::device, "the heap of malloc()"), heap_bytes_};
  const std::shared_ptr<Call> call = call_of(kernel, module, std::move(launch));
  Targets targets(*call, memory_, tables_, heap.address);
  for (Allocation* allocation : targets.direct()) allocation->is_hidden = false;
  if (kernel.reach.reads_anywhere) {
    for (const auto& [name, address] : module.addresses) memory_.reveal(address);
  }

  TimedInputs inputs;
  std::vector<TimedBuffer> contents = is_timed ? timing_data_.contents_for(*call, targets) : std::vector<TimedBuffer>();
  for (const ConstantWrite& write : call->launch.constants) {
    const std::optional<std::string> file = is_timed ? timing_data_.file_with(*write.content) : std::nullopt;
    if (file) inputs.constants.push_back({write.bank, write.offset, *file});
  }
  Allocations listed = targets.direct();
  const bool runs_soon = kernel.reach.prints && (!has_assertions(kernel.reach) || checks_of(*call) < kMostChecks);
  const Targets::Uses uses = targets.uses(runs_soon, [&] { return is_seen_to_stray(*call, listed); });
  for (const Access& access : kernel.reach.accesses) listed.merge(targets.find(access.origins, false).allocations);
  if (is_timed) timing_data_.add_at_hand(listed, options_.any_content_bytes, contents);
  inputs.buffers = buffers_of(listed, contents);
  if (kernel.reach.reads_textures) {
    for (const auto& [object, texture] : *call->textures) {
      const exec::Image& image = texture.image;
      if (image.bytes() == 0) continue;
      inputs.textures[object] = {image.address, image.extent, image.pitch, image.texel_bytes(),
                                 texture.normalised_coordinates};
    }
  }

  ++queue_.runner.counts.launched;
  if (options_.values != Values::none) {
    enqueue(call, uses);
    return inputs;
  }
  for (const auto& [allocation, use] : uses.allocations) {
    if (!use.writes || allocation->is_freed) continue;
    memory_.known -= allocation->range;
    memory_.stale += allocation->range;
  }
  return inputs;
}

void Context::synchronise() {
  queue_.settle();
  if (memory_.stale.empty()) return;
  for (const auto& [address, allocation] : memory_.allocations()) {
    if (allocation.is_host_visible()) memory_.host_reads(allocation.range);
  }
}

bool Context::may_be_awaited() const { return queue_.has_results_for_host() && !memory_.has_registered_memory(); }

void Context::end_call() {
  if (memory_.holds_too_much()) timing_data_.forget_earlier_contents();
  memory_.trim();
  host_memory_.hand_back();
}

/// Earlier launches keep the objects that they were made with.
Textures& Context::textures_to_change() {
  if (textures_.use_count() > 1) textures_ = std::make_shared<Textures>(*textures_);
  ++texture_changes_;
  return *textures_;
}

std::uint64_t Context::add_texture(const exec::Texture& texture) {
  Textures& textures = textures_to_change();
  textures.emplace(texture_changes_, texture);
  return texture_changes_;
}

void Context::remove_texture(std::uint64_t object) { textures_to_change().erase(object); }

void Context::set_heap_bytes(std::uint64_t bytes) {
  if (queue_.runner.heap.address != 0) throw Refused{};
  heap_bytes_ = bytes;
}

}  // namespace smsp::device
