#include "program/device/reach.hpp"

#include <algorithm>
#include <boost/container/flat_map.hpp>

#include "program/device/regions.hpp"
#include "program/device/roots.hpp"
#include "program/device/taint.hpp"
#include "sass/isa/effects.hpp"
#include "sass/isa/operand_widths.hpp"
#include "support/words.hpp"

namespace smsp::device {
namespace {

constexpr Register kStackPointer{RegisterFile::general, 1};
/// The driver's functions take their arguments from R4 to R11, and return a result in R4 and R5.
constexpr Register kFirstArgument{RegisterFile::general, 4};

/// A register, or a word of local memory at a fixed offset from the stack pointer.
using Place = std::int64_t;
using Taints = boost::container::flat_map<Place, Taint>;

/// A predicate, and whether it is inverted.
using Guard = std::pair<Register, bool>;

/// What a guarded instruction has written. One with the same guard cannot see what the place held before.
// NOLINTNEXTLINE(bugprone-exception-escape): moving Origins never allocates.
struct Guarded {
  Guard guard;
  Taint taint;
};

using GuardedPlaces = std::map<Place, Guarded>;

/// Where two ways meet.
void keep_common(GuardedPlaces& places, const GuardedPlaces& others) {
  std::erase_if(places, [&](const auto& entry) {
    const auto other = others.find(entry.first);
    return other == others.end() || other->second.guard != entry.second.guard;
  });
  for (auto& [place, guarded] : places) guarded.taint.absorb(others.at(place).taint);
}

Place place_of(Register first, int word = 0) { return static_cast<int>(first.file) * 256 + first.index + word; }
Place place_on_stack(std::int64_t offset, int word) { return (Place{1} << 32) + offset / 4 + word; }
bool holds_numbers(Register reg) { return reg.file == RegisterFile::general || reg.file == RegisterFile::uniform; }

/// Then an offset from the stack pointer means the same word wherever it stands.
bool has_one_stack_frame(const Program& program) {
  const auto moves_stack = [](const Instruction& instruction) {
    return result_operands(instruction) > 0 && instruction.operands.front().reg == kStackPointer;
  };
  return std::ranges::count_if(program.instructions, moves_stack) <= 2;
}

class Tracer {
 public:
  explicit Tracer(const CompiledKernel& kernel)
      : kernel_(kernel),
        code_(kernel.program.instructions),
        regions_(kernel),
        roots_(kernel, reach_),
        has_one_frame_(has_one_stack_frame(kernel.program)),
        chosen_by_(code_.size()) {
    for (const Instruction& instruction : code_) effects_.push_back(effects_of(instruction));
  }

  Reach trace() {
    // Taints only grow, so passes over the code come to an end. The last one has seen every path.
    do {
      changed_ = false;
      reach_.accesses.clear();
      reach_.deciding.clear();
      follows_all_calls_ = true;
      bool is_reached = true;
      for (int index = 0; index < std::ssize(code_); ++index) is_reached = visit(index, is_reached);
      taints_.clear();
      guarded_.clear();
      guarded_at_.clear();
    } while (changed_);
    if (!follows_all_calls_) assume_the_worst();
    return std::move(reach_);
  }

 private:
  /// Returns whether a warp can go on from here to the next instruction.
  bool visit(int index, bool is_reached) {
    if (const auto arriving = jumped_to_.find(index); arriving != jumped_to_.end()) {
      merge(taints_, arriving->second);
      if (const auto others = guarded_at_.find(index); others != guarded_at_.end()) {
        is_reached ? keep_common(guarded_, others->second) : guarded_.swap(others->second);
      }
      if (regions_.starts_loop(index)) guarded_.clear();
      is_reached = true;
    }
    if (!is_reached) return false;
    guard_ = code_[index].is_guarded() ? std::optional(Guard{code_[index].guard, code_[index].guard_inverted})
                                       : std::nullopt;
    const Transfer transfer = code_[index].traits().transfer;
    transfer == Transfer::none ? execute(index) : steer(index);
    const std::vector<int>& successors = regions_.successors()[index];
    for (const int next : successors) {
      if (next == index + 1) continue;
      const auto [target, is_new] = jumped_to_.try_emplace(next);
      changed_ |= (merge(target->second, taints_) || is_new) && next <= index;
      if (const auto [others, is_first] = guarded_at_.try_emplace(next, guarded_); !is_first)
        keep_common(others->second, guarded_);
    }
    if (transfer == Transfer::ret) changed_ |= merge(returned_[index], taints_);
    if (transfer == Transfer::call) {
      guard_.reset();
      return_from_call(index);
    }
    const bool goes_on = std::ranges::count(successors, index + 1) > 0;
    if (!goes_on) taints_.clear();
    return goes_on;
  }

  static bool merge(Taints& into, const Taints& more) {
    bool grew = false;
    for (const auto& [place, taint] : more) grew |= into[place].absorb(taint);
    return grew;
  }

  [[nodiscard]] const Taint& at(Place place) const {
    static const Taint kNone;
    if (const auto own = guarded_.find(place); own != guarded_.end() && own->second.guard == guard_)
      return own->second.taint;
    const auto found = taints_.find(place);
    return found == taints_.end() ? kNone : found->second;
  }

  /// With `merges`, the place may keep some of what it held, whatever the guard.
  void set(Place place, Taint taint, bool merges = false) {
    const auto is_stale = [&](const auto& entry) {
      return entry.first == place || place_of(entry.second.guard.first) == place;
    };
    std::erase_if(guarded_, is_stale);
    if (guard_ && !merges && place_of(guard_->first) != place) guarded_[place] = {*guard_, taint};
    if (const auto old = taints_.find(place); old != taints_.end() && (guard_ || merges)) taint.absorb(old->second);
    if (taint.empty()) {
      taints_.erase(place);
    } else {
      taints_[place] = std::move(taint);
    }
  }

  [[nodiscard]] Taint of_run(Register first, int words) const {
    Taint taint;
    for (int word = 0; word < words && !first.is_fixed(); ++word) taint.absorb(at(place_of(first, word)));
    return taint;
  }

  [[nodiscard]] Taint of_all_sources(int index) const {
    Taint taint;
    for (const RegisterUse& read : effects_[index].reads) taint.absorb(of_run(read.first, read.count));
    return taint;
  }

  /// The data on which it depends whether the instruction runs, and for which lanes.
  [[nodiscard]] Taint of_predicates(int index) const {
    Taint taint = of_own_predicates(index);
    taint.absorb(chosen_by_[index]);
    return taint;
  }

  [[nodiscard]] Taint of_own_predicates(int index) const {
    Taint taint;
    for (const RegisterUse& read : effects_[index].reads) {
      if (!holds_numbers(read.first)) taint.absorb(of_run(read.first, 1));
    }
    return taint;
  }

  /// A loaded word counts as a pointer only in the upper half of an address. In the lower half it is an offset.
  Taint of_address(int index, int operand) {
    const Instruction& instruction = code_[index];
    const Operand& address = instruction.operands[operand];
    const AddressWidths widths = address_widths(instruction, address, operand - result_operands(instruction));
    Taint taint{.pointers = roots_.read_by(index, 0)};
    for (const auto& [first, words] : {std::pair(address.reg, widths.base), {address.uniform, widths.uniform}}) {
      for (int word = 0; word < words && !first.is_fixed(); ++word) {
        Taint part = at(place_of(first, word));
        if (word != 1) drop_loaded(part.pointers);
        taint.absorb(part);
      }
    }
    return taint;
  }

  static void drop_loaded(Origins& origins) {
    origins.erase(std::remove_if(origins.begin(), origins.end(), [](Origin origin) { return origin.loads > 0; }),
                  origins.end());
  }

  void note_deciding(const Taint& taint) {
    // A loop around a compare-and-swap tests what a plain load has read from the same place.
    std::ranges::set_difference(taint.data, taint.counters, std::inserter(reach_.deciding, reach_.deciding.end()));
    absorb(reach_.minor, taint.counters);
  }

  void note_minor(const Taint& taint) {
    absorb(reach_.minor, taint.data);
    absorb(reach_.minor, taint.counters);
  }

  void note_cause(int index, const Taint& taint) {
    if (!taint.data.empty()) absorb(reach_.decided_by[index], taint.data);
    if (!taint.counters.empty()) absorb(reach_.decided_by[index], taint.counters);
  }

  void steer(int index) {
    const Instruction& instruction = code_[index];
    Taint condition =
        instruction.traits().transfer == Transfer::computed ? of_all_sources(index) : of_own_predicates(index);
    condition.pointers.clear();
    const exec::Fork& fork = kernel_.graph.forks[index];
    if (condition.empty()) return;
    note_cause(index, condition);
    const std::optional<std::vector<int>> region = regions_.short_region_of(index);
    if (region || fork.forced) reach_.varying.insert(index);
    if (fork.forced) return note_minor(condition);
    reach_.is_steered_by_data |= !region;
    if (region) {
      for (const int inside : *region) changed_ |= chosen_by_[inside].absorb(condition);
    }
    const bool is_minor = region || fork.polls || (fork.loop < 0 && regions_.checks_range(index));
    is_minor ? note_minor(condition) : note_deciding(condition);
  }

  /// The registers that a function leaves alone keep what they held at this call, whoever else calls it. What it
  /// writes only on some ways comes back with what the callers had there.
  void return_from_call(int index) {
    const Routine* routine = regions_.called_by(index);
    if (routine == nullptr) return call_outside(index);
    for (const Register reg : routine->written) {
      Taint taint;
      for (const int end : routine->returns) {
        if (const auto found = returned_[end].find(place_of(reg)); found != returned_[end].end())
          taint.absorb(found->second);
      }
      set(place_of(reg), std::move(taint), code_[index].is_guarded());
    }
  }

  void call_outside(int index) {
    guarded_.clear();
    Origins callees = of_all_sources(index).pointers;
    absorb(callees, roots_.read_by(index, 0));
    follows_all_calls_ &= !callees.empty();
    for (const Origin callee : callees) {
      const std::string name = callee.loads == 0 ? roots_[callee].symbol : "";
      if (is_one_of(name, {"vprintf", "__assertfail"})) {
        reach_.prints = true;
        reach_.accesses.insert({texts_printed_by(name)});
      } else if (is_one_of(name, {"malloc", "free"})) {
        reach_.uses_heap = true;
        for (int word = 0; word < 2; ++word)
          set(place_of(kFirstArgument, word), {{roots_.origin_of({Root::Kind::heap})}}, true);
      } else {
        follows_all_calls_ = false;
      }
    }
  }

  /// The format of vprintf and what its list of arguments may hold, or the condition, file and function of an
  /// assertion.
  Origins texts_printed_by(std::string_view function) {
    const auto argument_at = [&](int word) {
      return of_run({kFirstArgument.file, static_cast<std::uint8_t>(kFirstArgument.index + word)}, 2).pointers;
    };
    Origins texts = argument_at(0);
    absorb(texts, argument_at(2));
    absorb(texts, function == "vprintf" ? in_local_memory_.pointers : argument_at(6));
    // Most of these are plain numbers, so one that leads nowhere is no reason for doubt.
    texts.insert(roots_.origin_of({Root::Kind::on_chip}));
    return texts;
  }

  /// For a kernel that calls through a pointer, or calls a function that its listing lacks.
  void assume_the_worst() {
    reach_.reads_anywhere = reach_.writes_anywhere = true;
    for (int index = 0; index < std::ssize(code_); ++index) roots_.read_by(index, 0);
    for (const Root& root : reach_.roots) {
      reach_.prints |= is_one_of(root.symbol, {"vprintf", "__assertfail"});
      reach_.uses_heap |= is_one_of(root.symbol, {"malloc", "free"});
    }
    reach_.minor.insert(roots_.origin_of({Root::Kind::bank}));
  }

  /// What a load through these pointers gives.
  Taint loaded_through(const Origins& pointers, bool is_counter) {
    Taint loaded{.varies = true};
    for (const Origin origin : pointers) {
      const Root::Kind kind = roots_[origin].kind;
      if (kind == Root::Kind::parameters) {
        loaded.pointers.insert(roots_.origin_of({Root::Kind::bank}));
      } else if (kind != Root::Kind::on_chip) {
        loaded.pointers.insert({origin.root, std::min<std::uint8_t>(origin.loads + 1, Origin::kAnyDepth)});
        (is_counter ? loaded.counters : loaded.data).insert(origin);
      }
    }
    return loaded;
  }

  /// Notes the reading of a tensor map at that address, and returns where its tensor may be.
  Origins tensor_behind(Origins map, bool& varies) {
    const Origin in_parameters = roots_.origin_of({Root::Kind::parameters});
    const bool is_parameter = map.empty() || map.contains(in_parameters);
    map.insert(in_parameters);
    reach_.accesses.insert({.origins = map, .varies = true});
    map.erase(in_parameters);
    Taint loaded = loaded_through(map, false);
    note_deciding(loaded);
    varies |= !loaded.pointers.empty();
    if (is_parameter) loaded.pointers.insert(roots_.origin_of({Root::Kind::tensor_maps}));
    return loaded.pointers;
  }

  /// Returns what the instruction loads.
  Taint access_global(int index, const GlobalAccess& access) {
    const Instruction& instruction = code_[index];
    Taint address = of_address(index, access.operand);
    address.varies |= kernel_.roles[index] == Role::bulk_copy && of_all_sources(index).varies;
    address.varies |= of_predicates(index).varies;
    const Origins pointers = access.by_tensor_map ? tensor_behind(address.pointers, address.varies) : address.pointers;
    if (!access.reads && !access.writes) return {};
    reach_.accesses.insert({pointers, access.writes, address.varies});
    reach_.addresses[index] = pointers;
    if (address.varies) reach_.varying.insert(index);
    Taint loaded = loaded_through(pointers, access.writes || instruction.has("STRONG"));
    if (access.to_shared) changed_ |= in_shared_memory_.absorb(loaded);

    const auto may_be_on_chip = [&](Origin origin) {
      return origin.loads > 0 || roots_[origin].kind == Root::Kind::on_chip;
    };
    if (instruction.traits().space == AddressSpace::generic && std::ranges::any_of(pointers, may_be_on_chip)) {
      for (Taint* memory : {&in_shared_memory_, &in_local_memory_, &anywhere_on_stack_}) {
        if (access.writes) changed_ |= memory->absorb(stored_by(index));
        loaded.absorb(*memory);
      }
    }
    return loaded;
  }

  /// The data that chooses where the instruction goes in memory.
  [[nodiscard]] Taint of_places(int index) const {
    Taint taint;
    for (const Operand& operand : code_[index].operands) {
      if (operand.kind != OperandKind::address) continue;
      taint.absorb(of_run(operand.reg, 1));
      taint.absorb(of_run(operand.uniform, 1));
    }
    taint.pointers.clear();
    return taint;
  }

  /// Of one word of the stored value, or else of all.
  [[nodiscard]] Taint stored_by(int index, std::optional<int> word = std::nullopt) const {
    const Instruction& instruction = code_[index];
    Taint taint = of_predicates(index);
    taint.absorb(of_places(index));
    // What atomics leave, and what they find, depends on their order.
    taint.varies |= !instruction.opcode.starts_with("ST");
    for (const RegisterUse& read : effects_[index].reads) {
      const auto names_it = [&](const Operand& each) {
        return each.kind == OperandKind::reg && each.reg == read.first;
      };
      if (std::ranges::none_of(instruction.operands, names_it)) continue;
      taint.absorb(word && *word < read.count ? at(place_of(read.first, *word)) : of_run(read.first, read.count));
    }
    return taint;
  }

  /// The offset from the stack pointer of an access to local memory, if it is fixed.
  [[nodiscard]] std::optional<std::int64_t> stack_offset(const Instruction& instruction) const {
    const auto address = std::ranges::find(instruction.operands, OperandKind::address, &Operand::kind);
    const bool is_fixed = has_one_frame_ && address != instruction.operands.end() && address->reg == kStackPointer &&
                          address->uniform.is_fixed();
    return is_fixed ? std::optional(address->value) : std::nullopt;
  }

  void spill(int index) {
    const Instruction& instruction = code_[index];
    changed_ |= in_local_memory_.absorb(stored_by(index));
    const std::optional<std::int64_t> offset = stack_offset(instruction);
    // A function's spills do not come back with its registers.
    if (!offset || is_in_function(index)) changed_ |= anywhere_on_stack_.absorb(stored_by(index));
    const int bytes = access_bytes(instruction);
    for (int word = 0; offset && word * 4 < bytes; ++word)
      set(place_on_stack(*offset, word), stored_by(index, word), bytes < 4);
  }

  [[nodiscard]] bool is_in_function(int index) const { return index >= regions_.first_function(); }

  [[nodiscard]] Taint reloaded(const Instruction& instruction, int word) const {
    const std::optional<std::int64_t> offset = stack_offset(instruction);
    Taint taint = offset ? at(place_on_stack(*offset, word)) : in_local_memory_;
    taint.absorb(anywhere_on_stack_);
    return taint;
  }

  /// Of one word of a result that has so many.
  Taint computed(int index, int word, int words) {
    const Instruction& instruction = code_[index];
    Taint taint = of_all_sources(index);
    taint.pointers.clear();
    taint.varies |= reads_clock_or_place(instruction);
    if (!passes_pointers(instruction)) return taint;
    taint.pointers = roots_.read_by(index, word);
    for (const RegisterUse& read : effects_[index].reads) {
      Origins pointers =
          (read.count == words ? at(place_of(read.first, word)) : of_run(read.first, read.count)).pointers;
      if (!passes_loaded_pointer(instruction, read.first)) drop_loaded(pointers);
      absorb(taint.pointers, pointers);
    }
    return taint;
  }

  /// Notes the data that decides where the instruction goes in memory, or what it waits for.
  void note_operands(int index, bool is_global) {
    const Instruction& instruction = code_[index];
    const AddressSpace space = instruction.traits().space;
    const Role role = kernel_.roles[index];
    if (role == Role::bulk_copy || role == Role::mbarrier || role == Role::sleep) {
      note_cause(index, of_all_sources(index));
      return note_deciding(of_all_sources(index));
    }
    if (space == AddressSpace::none) return;
    note_cause(index, of_own_predicates(index));
    note_cause(index, of_places(index));
    is_global ? note_deciding(of_predicates(index)) : note_minor(of_predicates(index));
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != OperandKind::address && operand.kind != OperandKind::constant) continue;
      Taint address = of_run(operand.reg, 1);
      address.absorb(of_run(operand.uniform, 1));
      // The tables of CUDA's own mathematical functions take a few lines of cache.
      const bool is_small = std::ranges::any_of(address.pointers, [&](Origin origin) {
        return origin.loads == 0 && roots_[origin].symbol.starts_with("__cudart");
      });
      (is_global && !is_small) || space == AddressSpace::shared ? note_deciding(address) : note_minor(address);
    }
  }

  void execute(int index) {
    const Instruction& instruction = code_[index];
    const AddressSpace space = instruction.traits().space;
    const std::optional<GlobalAccess> access = global_access_of(instruction);
    note_operands(index, access.has_value());
    reach_.traps |= instruction.opcode == "BPT" && instruction.has("TRAP");
    reach_.reads_textures |= space == AddressSpace::texture || space == AddressSpace::surface;
    reach_.writes_surfaces |= space == AddressSpace::surface && instruction.opcode != "SULD";
    if (is_store(instruction) && space == AddressSpace::shared) changed_ |= in_shared_memory_.absorb(stored_by(index));
    if (is_store(instruction) && space == AddressSpace::local) spill(index);
    const Taint loaded = access ? access_global(index, *access) : Taint{};

    std::vector<std::pair<Place, Taint>> results;
    for (const RegisterUse& write : effects_[index].writes) {
      for (int word = 0; word < write.count; ++word) {
        Taint taint = access                          ? loaded
                      : space == AddressSpace::shared ? in_shared_memory_
                      : space == AddressSpace::local  ? reloaded(instruction, word)
                      : instruction.traits().is_mma() || space == AddressSpace::tensor
                          ? Taint{.varies = true}  // timing never knows a product
                          : computed(index, word, write.count);
        taint.absorb(of_predicates(index));
        if (space == AddressSpace::shared || space == AddressSpace::local) taint.absorb(of_places(index));
        if (!holds_numbers(write.first)) taint.pointers.clear();
        results.emplace_back(place_of(write.first, word), std::move(taint));
      }
    }
    for (auto& [place, taint] : results) set(place, std::move(taint));
  }

  const CompiledKernel& kernel_;
  const std::vector<Instruction>& code_;
  const CodeRegions regions_;
  Reach reach_;
  Roots roots_;
  bool has_one_frame_;
  std::vector<Effects> effects_;

  Taints taints_;               ///< before the instruction in hand
  std::optional<Guard> guard_;  ///< of that instruction
  GuardedPlaces guarded_;
  std::map<int, GuardedPlaces> guarded_at_;  ///< on all jumps of this pass to an instruction
  std::map<int, Taints> jumped_to_;
  std::map<int, Taints> returned_;
  std::vector<Taint> chosen_by_;  ///< by instruction: the data of the short branches around it
  Taint in_shared_memory_;
  Taint in_local_memory_;
  Taint anywhere_on_stack_;  ///< what was stored there at an offset that is not fixed
  bool changed_ = false;
  bool follows_all_calls_ = true;
};

}  // namespace

Reach reach_of(const CompiledKernel& kernel) { return Tracer(kernel).trace(); }

}  // namespace smsp::device
