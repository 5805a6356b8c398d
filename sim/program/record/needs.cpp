#include "program/record/needs.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "exec/launch/course.hpp"
#include "exec/launch/launch.hpp"
#include "exec/launch/steering.hpp"
#include "program/device/span.hpp"
#include "program/record/buffers.hpp"
#include "program/record/cubin.hpp"
#include "program/record/origins.hpp"

namespace smsp::record {
namespace {

// In the units of Walk::effort. Most launches need no data, which a short look shows.
constexpr std::uint64_t kEffortWhileRunning = 1'000'000;
constexpr std::uint64_t kEffortOfFirstLook = 3'000'000;
constexpr std::uint64_t kEffortOfCloseLook = 50'000'000;

/// The values among the parameters and `constants` that lead into one of the launch's buffers.
std::map<Slot, std::uint64_t> pointers_of(const Launch& launch, const std::vector<ConstantWrite>& constants = {}) {
  const auto is_pointer = [&](std::uint64_t value) {
    return std::ranges::any_of(launch.buffers, [&](const Buffer& buffer) { return holds(buffer, value); });
  };
  std::map<Slot, std::uint64_t> pointers;
  add_pointers({0, 0}, *launch.arguments.front().content, is_pointer, pointers);
  for (const ConstantWrite& write : constants) {
    add_pointers({write.bank, write.offset}, *write.content, is_pointer, pointers);
  }
  return pointers;
}

/// The pointers that a steering load's address may come from by name, whichever block runs it.
std::set<std::uint64_t> pointers_within_reach(const exec::Plan& plan, const Launch& launch) {
  const std::map<Slot, std::uint64_t> pointers = pointers_of(launch, launch.constants);
  std::set<std::uint64_t> reached;
  for (const auto& origins : trace_addresses(plan.kernel, exec::steering_loads(plan))) {
    for (const Slot& slot : origins) {
      if (pointers.contains(slot)) reached.insert(pointers.at(slot));
    }
  }
  return reached;
}

/// Starts from all that the code may need, and leaves out what the launch runs the same without.
class Search {
 public:
  Search(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch)
      : kernel_(kernel), launch_(launch), arch_(arch), whole_(kernel, launch, arch) {}

  Needs run() {
    const exec::Plan& plan = whole_.timing_plan();
    const auto has_tensor_map = [](const exec::StepEnd& stop) { return stop.effect.has_tensor_map; };
    const bool reads_content = plan.buffers.any_content() &&
                               (!exec::steering_loads(plan).empty() || std::ranges::any_of(plan.stops, has_tensor_map));
    Needs least{.bytes = std::vector<std::uint64_t>(launch_.buffers.size())};
    for (const ConstantWrite& write : launch_.constants) {
      // The other banks hold only the addresses of variables.
      least.constants.push_back(write.bank != kUserBank);
      needs_.constants.push_back(write.bank != kUserBank || exec::needs_constant(plan, write));
    }
    if (!reads_content && least.constants == needs_.constants) return least;

    look(kEffortOfFirstLook);
    least.bytes = unread_;
    if (!course_->is_complete()) least.constants = needs_.constants;
    if (suffices(least)) return least;
    if (!course_->is_complete()) look(kEffortOfCloseLook);
    leave_out_one_by_one();
    return needs_;
  }

 private:
  /// Finds what is read. Where only some blocks were executed, the others may read all that is within their reach.
  void look(std::uint64_t effort) {
    course_.emplace(whole_.timing_plan(), effort);
    const bool complete = course_->is_complete();
    const auto reached = complete ? std::set<std::uint64_t>() : pointers_within_reach(whole_.timing_plan(), launch_);
    needs_.bytes.clear();
    unread_.clear();
    for (const Buffer& buffer : launch_.buffers) {
      const std::uint64_t known = buffer.content ? buffer.content->size() : 0;
      const auto read = course_->bytes_read().find(buffer.address);
      const bool is_read = read != course_->bytes_read().end();
      const bool is_reached =
          std::ranges::any_of(reached, [&](std::uint64_t pointer) { return holds(buffer, pointer); });
      unread_.push_back(is_reached && !is_read ? known : 0);
      needs_.bytes.push_back(!is_read ? unread_.back() : complete ? std::min(read->second, known) : known);
    }
  }

  void leave_out_one_by_one() {
    for (std::size_t index = 0; index < needs_.bytes.size(); ++index) {
      if (needs_.bytes[index] == unread_[index]) continue;
      const std::uint64_t bytes = std::exchange(needs_.bytes[index], 0);
      if (!suffices(needs_, launch_.buffers[index].address)) needs_.bytes[index] = bytes;
    }
    for (std::size_t index = 0; course_->is_complete() && index < needs_.constants.size(); ++index) {
      if (!needs_.constants[index] || launch_.constants[index].bank != kUserBank) continue;
      needs_.constants[index] = false;
      needs_.constants[index] = !suffices(needs_);
    }
  }

  [[nodiscard]] bool suffices(const Needs& needs, std::optional<std::uint64_t> changed = std::nullopt) const {
    Launch less = launch_;
    for (std::size_t index = 0; index < less.buffers.size(); ++index) {
      Content& content = less.buffers[index].content;
      if (content && needs.bytes[index] == 0) content = std::make_shared<const std::string>();
    }
    less.constants.clear();
    for (std::size_t index = 0; index < needs.constants.size(); ++index) {
      if (needs.constants[index]) less.constants.push_back(launch_.constants[index]);
    }
    try {
      return course_->is_taken_by(PreparedLaunch(kernel_, less, arch_).timing_plan(), changed);
    } catch (const InputError&) {
      return false;
    }
  }

  std::shared_ptr<const CompiledKernel> kernel_;
  const Launch& launch_;
  const Arch& arch_;
  PreparedLaunch whole_;
  std::optional<exec::Course> course_;
  Needs needs_;
  std::vector<std::uint64_t> unread_;  ///< by buffer: what only the blocks that were not executed may need
};

}  // namespace

Needs needs_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch) {
  return Search(kernel, launch, arch).run();
}

Steering steering_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch) {
  const std::set<std::uint32_t> loads = exec::loads_that_may_steer(*kernel, launch, arch);
  if (loads.empty()) return {};
  const PreparedLaunch prepared(kernel, launch, arch);
  const exec::Course course(prepared.timing_plan(), kEffortWhileRunning);
  if (!course.has_guesses()) return {};
  return {trace_addresses(*kernel, loads), course.lacks_indices()};
}

Extents extents_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch) {
  constexpr std::uint64_t kSpareBytes = 1 << 20;
  const device::Kernel traced{.code = kernel, .reach = device::reach_of(*kernel)};
  const std::map<Slot, std::uint64_t> by_slot = pointers_of(launch);
  std::vector<std::uint64_t> pointers;
  std::ranges::transform(by_slot, std::back_inserter(pointers), [](const auto& each) { return each.second; });
  device::Call call;
  call.kernel = &traced;
  call.launch = launch;
  const std::vector<device::ArrayUse> uses = device::uses_of_arrays(call, pointers, arch);

  Extents extents;
  for (std::size_t index = 0; index < pointers.size(); ++index) {
    if (const auto bytes = uses[index].bytes) extents[pointers[index]] = 2 * *bytes + kSpareBytes;
  }
  std::set<std::uint32_t> varying = exec::loads_that_may_steer(*kernel, launch, arch);
  std::erase_if(varying, [&](std::uint32_t load) { return !traced.reach.varying.contains(static_cast<int>(load)); });
  for (const std::set<Slot>& origins : trace_addresses(*kernel, varying)) {
    for (const auto& [slot, pointer] : by_slot) {
      if (may_come_from(origins, slot)) extents.erase(pointer);
    }
  }
  return extents;
}

}  // namespace smsp::record
