#include "sass/input/accel_sim.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <unordered_map>
#include <utility>

#include "sass/input/grammar.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/program_builder.hpp"
#include "sass/input/prose.hpp"
#include "sass/isa/layout.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr std::uint64_t kSectorBytes = 32;
constexpr std::uint64_t kBankWidth = 4;
constexpr std::uint64_t kSharedBanks = 32;
constexpr std::uint64_t kWidestAccess = 32;
constexpr int kSubPartitions = 4;
constexpr int kFirstGroupedVersion = 3;  // before it, every line starts with its block and its warp

/// All that the warps did at one address of the code.
struct Site {
  int line = 0;
  std::string mnemonic;
  std::vector<std::string> results;
  std::vector<std::string> sources;
  std::uint64_t executions = 0;
  std::map<std::uint64_t, std::uint64_t> successors;  ///< how often each address came next

  std::uint64_t accesses = 0;  ///< executions with an active lane and an address
  std::uint64_t sectors = 0;
  std::uint64_t wavefronts = 0;
  std::uint64_t ideal_wavefronts = 0;
  std::map<MemoryLevel, std::uint64_t> served;  ///< sectors, by where they are likely to be found
};

std::uint64_t take_field(Scanner& scanner, std::string_view what, int base = 10, std::uint64_t most = UINT64_MAX) {
  const Scanner start = scanner;
  const bool negative = scanner.accept("-");
  const auto value = parse_unsigned(scanner.token(), base);
  if (!value || (negative ? 0 - *value : *value) > most) start.fail(fmt::format("expected {}", what));
  return negative ? 0 - *value : *value;
}

std::vector<std::string> take_registers(Scanner& scanner) {
  std::vector<std::string> names(take_field(scanner, "a number of registers", 10, limits::kOperands));
  for (std::string& name : names) {
    if (!starts_operand(scanner) || !is_letter(scanner.peek())) scanner.fail("expected a register");
    name = upper_case(scanner.word());
    if (is_one_of(name, {"R255", "UR63", "UR255"})) name = name.starts_with('U') ? "URZ" : "RZ";
  }
  return names;
}

/// They are listed, or given as a base and a stride, or as a base and differences.
std::vector<std::uint64_t> take_addresses(Scanner& scanner, int lanes) {
  const std::uint64_t mode = take_field(scanner, "0, 1 or 2 for how the addresses are written", 10, 2);
  std::vector<std::uint64_t> addresses = {take_field(scanner, "an address", 16)};
  const std::uint64_t stride = mode == 1 ? take_field(scanner, "a stride") : 0;
  while (std::ssize(addresses) < lanes) {
    addresses.push_back(mode == 0 ? take_field(scanner, "an address", 16)
                                  : addresses.back() + (mode == 1 ? stride : take_field(scanner, "a difference")));
  }
  return addresses;
}

/// The distinct pieces of `unit` bytes that the lanes touch.
std::vector<std::uint64_t> units_touched(const std::vector<std::uint64_t>& addresses, std::uint64_t bytes,
                                         std::uint64_t unit) {
  std::vector<std::uint64_t> units;
  for (const std::uint64_t address : addresses) {
    for (std::uint64_t offset = 0; offset < bytes; offset += unit) units.push_back((address + offset) / unit);
  }
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  return units;
}

int wavefronts_of(const std::vector<std::uint64_t>& addresses, std::uint64_t bytes) {
  std::array<int, kSharedBanks> words{};
  for (const std::uint64_t word : units_touched(addresses, bytes, kBankWidth)) ++words[word % kSharedBanks];
  return std::ranges::max(words);
}

template <class Key>
Key commonest(const std::map<Key, std::uint64_t>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

/// A trace lists registers alone. This puts each where SASS has it, and lets P0 stand for every predicate.
std::string text_of(std::uint64_t address, Site site) {
  const std::string opcode = site.mnemonic.substr(0, site.mnemonic.find('.'));
  const OpcodeTraits& traits = traits_of(opcode);
  const bool falls_through = site.successors.erase(address + kInstructionBytes) > 0;
  if (traits.transfer != Transfer::none) {
    const bool has_target = traits.names_target && traits.transfer != Transfer::ret && !site.successors.empty();
    return fmt::format("{}{}{}", falls_through ? "@P0 " : "", site.mnemonic,
                       has_target ? fmt::format(" {:#x}", commonest(site.successors)) : "");
  }
  std::vector<std::string> operands = site.results;
  if (operands.empty() && opcode.ends_with("SETP")) operands = {opcode.starts_with('U') ? "UP0" : "P0", "PT"};
  const bool is_access = traits.space != AddressSpace::none && traits.space < AddressSpace::texture;
  for (const std::string& source : site.sources) {
    const bool is_address = is_access && (operands.size() == site.results.size() || opcode == "LDGSTS");
    const bool is_wide = site.mnemonic.find(".E") != std::string::npos && source != "RZ" && source[0] == 'R';
    operands.push_back(is_address ? fmt::format("[{}{}]", source, is_wide ? ".64" : "") : source);
  }
  return fmt::format("{} {}", site.mnemonic, fmt::join(operands, ", "));
}

MemoryHint hint_of(const Site& site) {
  if (site.accesses == 0) return {};
  const auto ratio = [](std::uint64_t sum, std::uint64_t count) {
    return static_cast<int>(std::clamp<std::uint64_t>((sum + count / 2) / count, 1, kWarpLanes));
  };
  MemoryHint hint;
  if (site.wavefronts > 0) hint.conflict_ways = ratio(site.wavefronts, site.ideal_wavefronts);
  if (!site.served.empty()) hint.level = commonest(site.served);
  if (site.sectors > 0) hint.sectors = ratio(site.sectors, site.accesses);
  return hint;
}

class AccelSimReader {
 public:
  AccelSimReader(const std::string& file, std::string name)
      : file_(file), program_{.name = std::move(name), .file = file} {}

  /// False once enough has been read.
  bool read(const Line& line) {
    Scanner scanner(line, file_);
    scanner.accept(">");
    if (scanner.accept("-")) {
      read_header(scanner);
    } else if (scanner.accept("#END_TB")) {
      ++block_;
      return steps_ < limits::kAccelSimSteps;
    } else if (scanner.accept_word("warp")) {
      last_ = nullptr;
    } else if (scanner.accept_word("insts") && scanner.accept("=")) {
      left_ = take_field(scanner, "a number of instructions");
    } else if (!at_comment_or_end(scanner) && (left_ > 0 || is_digit(scanner.peek()))) {
      read_step(scanner);
    }
    return true;
  }

  Kernel finish(bool whole, std::vector<std::string>& assumptions) && {
    if (sites_.empty()) throw InputError({file_}, "the trace has no instructions");
    ProgramBuilder builder(std::move(program_));
    for (const auto& [address, site] : sites_) {
      const Line line{text_of(address, site), site.line};
      Scanner scanner(line, file_);
      Instruction instruction = parse_instruction(scanner);
      instruction.profile = Profile{.executions = site.executions, .shared_wavefronts = site.wavefronts};
      instruction.memory = hint_of(site);
      builder.add(std::move(instruction), address);
    }
    assumptions.emplace_back(
        "An Accel-Sim trace has no predicates or constants: P0 stands for every predicate. Its counts settle the "
        "branches, and its addresses each access's sectors and bank conflicts. A sector is in L1 if its block has "
        "touched it before, in L2 if another has, and else in device memory.");
    if (!whole) assumptions.push_back(fmt::format("The trace was read up to the end of its block number {}.", block_));
    if (left_ > 0) assumptions.emplace_back("The trace ends in the middle of a warp.");
    const int warps = static_cast<int>((threads_ + kWarpLanes * kSubPartitions - 1) / (kWarpLanes * kSubPartitions));
    return {std::move(builder).finish(assumptions), Script{.warps = std::max(warps, 1)}};
  }

 private:
  void read_header(Scanner scanner) {
    constexpr std::uint64_t kMostThreads = 1024;
    const std::string key = lower_case(trimmed(scanner.take_while([](char c) { return c != '='; })));
    if (!scanner.accept("=")) return;
    if (key == "kernel name") scanner.fail("a second kernel starts here; give each of Accel-Sim's files by itself");
    if (key == "binary version") program_.target = fmt::format("sm_{}", take_field(scanner, "a version such as 80"));
    if (key == "nregs") program_.registers = take_field(scanner, "a number of registers", 10, Register::kFixed);
    if (key == "shmem") program_.shared_bytes = take_field(scanner, "a number of bytes", 10, INT32_MAX);
    if (key == "shmem base_addr") shared_window_ = take_field(scanner, "an address", 16);
    if (key == "enable lineinfo") has_line_numbers_ = take_field(scanner, "0 or 1") != 0;
    if (key == "accelsim tracer version")
      is_grouped_ = parse_unsigned(scanner.word()).value_or(0) >= kFirstGroupedVersion;
    if (key != "block dim") return;
    threads_ = 1;
    while (scanner.accept("(") || scanner.accept(",")) {
      threads_ = std::min(threads_ * std::min(parse_unsigned(scanner.word()).value_or(1), kMostThreads), kMostThreads);
    }
  }

  void read_step(Scanner scanner) {
    if (left_ == 0) {
      scanner.fail(
          "this instruction belongs to no warp; give the .traceg that Accel-Sim's post-traces-processing makes");
    }
    --left_;
    ++steps_;
    for (int field = 0; field < (is_grouped_ ? 0 : 4) + (has_line_numbers_ ? 1 : 0); ++field)
      take_field(scanner, "a number");
    const std::uint64_t address = take_field(scanner, "an instruction's address", 16, UINT32_MAX);
    const int lanes = std::popcount(take_field(scanner, "a mask of lanes", 16, UINT32_MAX));
    Site step{.line = scanner.line(), .results = take_registers(scanner)};
    if (!is_letter(scanner.peek())) scanner.fail("expected an opcode");
    step.mnemonic = upper_case(scanner.token());
    step.sources = take_registers(scanner);
    if (sites_.size() == limits::kInstructions)
      scanner.fail(fmt::format("more than {} instructions", limits::kInstructions));
    Site& site = sites_.try_emplace(address, std::move(step)).first->second;

    const std::uint64_t bytes = take_field(scanner, "the width of an access, or 0");
    if (bytes > 0 && lanes > 0) count_access(site, take_addresses(scanner, lanes), std::min(bytes, kWidestAccess));
    // An instruction with two addresses has a line for each.
    if (&site == last_ && bytes > 0) return;
    ++site.executions;
    if (last_ != nullptr) ++last_->successors[address];
    last_ = &site;
  }

  void count_access(Site& site, const std::vector<std::uint64_t>& addresses, std::uint64_t bytes) {
    constexpr std::uint64_t kWindowBytes = 1 << 24;
    const AddressSpace space = traits_of(site.mnemonic.substr(0, site.mnemonic.find('.'))).space;
    const bool in_window = shared_window_ && addresses.front() - *shared_window_ < kWindowBytes;
    if (space == AddressSpace::shared || (space == AddressSpace::generic && in_window)) {
      ++site.accesses;
      site.wavefronts += wavefronts_of(addresses, bytes);
      site.ideal_wavefronts += (bytes + kBankWidth - 1) / kBankWidth;
      if (space == AddressSpace::generic) ++site.served[MemoryLevel::shared];
    } else if ((space == AddressSpace::global || space == AddressSpace::generic) && !in_window) {
      ++site.accesses;
      for (const std::uint64_t sector : units_touched(addresses, bytes, kSectorBytes)) {
        ++site.sectors;
        ++site.served[touch(sector)];
      }
    }
  }

  MemoryLevel touch(std::uint64_t sector) {
    const auto found = last_block_by_sector_.find(sector);
    if (found != last_block_by_sector_.end())
      return std::exchange(found->second, block_) == block_ ? MemoryLevel::l1 : MemoryLevel::l2;
    if (last_block_by_sector_.size() < limits::kAccelSimSectors) last_block_by_sector_.emplace(sector, block_);
    return MemoryLevel::device;
  }

  const std::string& file_;
  Program program_;
  std::uint64_t threads_ = 0;
  std::optional<std::uint64_t> shared_window_;
  bool is_grouped_ = false;
  bool has_line_numbers_ = false;

  std::map<std::uint64_t, Site> sites_;
  std::unordered_map<std::uint64_t, std::uint64_t> last_block_by_sector_;
  std::uint64_t block_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t left_ = 0;  ///< of the warp's instructions
  Site* last_ = nullptr;    ///< what the warp ran before
};

}  // namespace

std::optional<std::string> accel_sim_kernel_name(const Line& line, const std::string& file) {
  Scanner scanner(line, file);
  scanner.accept(">");
  if (!scanner.accept("-kernel") || !scanner.accept_word("name") || !scanner.accept("=")) return std::nullopt;
  return std::string(trimmed(scanner.rest()));
}

Kernel read_accel_sim(LineReader& reader, std::string name, std::vector<std::string>& assumptions) {
  AccelSimReader trace(reader.file(), std::move(name));
  bool whole = true;
  for (Line line; whole && reader.next(line);) whole = trace.read(line);
  return std::move(trace).finish(whole, assumptions);
}

}  // namespace smsp
