#include "exec/launch/footprint.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <optional>
#include <utility>

#include "exec/launch/addresses.hpp"
#include "exec/launch/leap.hpp"

namespace smsp::exec {
namespace {

/// Limits on the steps and lines of a sample.
struct Effort {
  std::int64_t per_block;
  std::int64_t in_all;
};

/// The size of the footprint needs whole blocks. Who shares it shows in their first steps.
constexpr Effort kForSize{100'000, 100'000};
constexpr Effort kForSharing{1'500, 24'000};
/// Tensor maps are opaque. They mostly feed matrix products, whose tiles several blocks read.
constexpr double kTensorSharers = 4;
constexpr std::uint64_t kMostSampledBlocks = 16;
/// In shares of L2's size: what stays whole, and what a sweep finds nothing of again. The halves of a large L2 keep
/// copies of each other's lines.
constexpr double kAllResident = 0.55;
constexpr double kNoneResident = 1.2;

/// What one block touches of one line.
struct Touch {
  std::uint64_t line = 0;
  std::uint32_t turn = 0;  ///< the accesses that its warp has made before
  std::uint8_t block = 0;
  std::uint8_t sectors = 0;
  bool read = false;
};

struct Sample {
  std::vector<Touch> touches;
  double blocks = 0;
  bool cut_short = false;
};

/// Sums over the sampled blocks, in sectors.
struct BufferUse {
  double touched = 0;   ///< once for each time
  double own = 0;       ///< once for each block
  double shared = 0;    ///< once for each ordered pair of blocks
  double in_turns = 0;  ///< once for each block and turn
  double together = 0;  ///< once for each turn and ordered pair of blocks
  std::uint64_t first_line = ~std::uint64_t{0};
  std::uint64_t last_line = 0;
  bool read = false;
};

/// Which of the sampled blocks touch each sector of a line.
struct Touchers {
  std::array<Word, 4> blocks_of_sector{};

  void add(const Touch& touch) {
    for (int sector = 0; sector < std::ssize(blocks_of_sector); ++sector)
      blocks_of_sector[sector] |= (touch.sectors >> sector & 1U) << touch.block;
  }
  void count(double& singles, double& pairs) const {
    int sum = 0;
    int squares = 0;
    for (const Word blocks : blocks_of_sector) {
      sum += std::popcount(blocks);
      squares += std::popcount(blocks) * std::popcount(blocks);
    }
    singles += sum;
    pairs += squares - sum;
  }
};

void record(const Plan& plan, const Warp& warp, const Step& step, std::uint32_t turn, Sample& sample) {
  const auto block = static_cast<std::uint8_t>(sample.blocks);
  const Event& event = plan.stops[plan.starts[step.last].stop].event;
  if (step.details.level) return;
  if (!step.touched().empty()) {
    const bool read = !plan.program.instructions[step.last].opcode.starts_with("ST");
    for (const LineAccess& line : step.touched()) {
      sample.touches.push_back({line.line, turn, block, static_cast<std::uint8_t>(line.sectors), read});
    }
  } else if (event.is_bulk) {
    const std::uint64_t first = address_in_lane(event.address, warp.registers(), 0) / kLineBytes;
    for (std::uint64_t line = 0; line < step.details.bytes / kLineBytes; ++line) {
      sample.touches.push_back({first + line, turn, block, 0xf, event.signal == Signal::copy_in});
    }
  }
}

/// Leaps over the turns of a loop that touches nothing, which would add nothing to a sample.
class QuietLoops {
 public:
  /// Call after each step. Returns how many more it has moved the warp by, at most `most`.
  std::int64_t pass(const Plan& plan, Warp& warp, const Step& step, bool touched, std::int64_t most) {
    ++steps_;
    if (touched) {
      turns_ = 0;
      earlier_.reset();
    }
    if (step.details.flow != Flow::jump || warp.pc() > step.last) return 0;
    const std::int64_t period = std::exchange(steps_, 0);
    if (++turns_ < patience_) return 0;
    const std::uint64_t room = most / period;
    if (turns_ == patience_ && room > cost_of_leap(period)) earlier_ = warp;
    if (turns_ == patience_ || !earlier_) return 0;
    const std::uint64_t turns = std::min(periods_alike(plan, *earlier_, warp, period), room);
    warp.extrapolate(*earlier_, turns);
    earlier_.reset();
    turns_ = 0;
    patience_ *= 2;
    return static_cast<std::int64_t>(turns) * period;
  }

 private:
  std::int64_t steps_ = 0;  ///< of this turn
  std::int64_t turns_ = 0;  ///< since the last touch
  std::int64_t patience_ = 4;
  std::optional<Warp> earlier_;
};

/// Returns the work that it took.
std::int64_t sample_block(Plan& plan, std::uint64_t block, Effort effort, Sample& sample) {
  const auto warps = static_cast<int>((plan.block.size() + kWarpLanes - 1) / kWarpLanes);
  std::int64_t total = 0;
  for (int index = 0; index < warps; ++index) {
    Warp warp(plan, block, index, index);
    QuietLoops loops;
    const std::int64_t most = effort.per_block / warps;
    std::int64_t work = 0;
    std::uint32_t turn = 0;
    Step step;
    while (step.details.flow != Flow::exit && work < most) {
      warp.next(step);
      const auto known = std::ssize(sample.touches);
      record(plan, warp, step, turn, sample);
      const auto touched = std::ssize(sample.touches) - known;
      turn += touched > 0 ? 1 : 0;
      work += 1 + touched;
      work += loops.pass(plan, warp, step, touched > 0, most - work);
    }
    sample.cut_short |= step.details.flow != Flow::exit;
    total += work;
  }
  ++sample.blocks;
  return total;
}

/// The first block, the last, and others at random.
Sample sample_grid(Plan& plan, Effort effort) {
  const std::uint64_t blocks = plan.grid.size();
  std::vector<std::uint64_t> chosen = {0};
  Sample sample;
  for (std::int64_t work = 0; chosen.size() > static_cast<std::size_t>(sample.blocks);) {
    work += sample_block(plan, chosen.back(), effort, sample);
    if (chosen.size() == std::min(blocks, kMostSampledBlocks) || (chosen.size() > 1 && work >= effort.in_all)) break;
    std::uint64_t next = chosen.size() == 1 ? blocks - 1 : scramble(static_cast<Word>(chosen.size())) % blocks;
    while (std::find(chosen.begin(), chosen.end(), next) != chosen.end()) next = (next + 1) % blocks;
    chosen.push_back(next);
  }
  return sample;
}

std::map<std::uint64_t, BufferUse> sum_by_buffer(std::vector<Touch> touches) {
  // By line and then by turn, in one comparison.
  boost::sort::pdqsort_branchless(touches.begin(), touches.end(), [](const Touch& a, const Touch& b) {
    return a.line < b.line + (a.turn < b.turn ? 1 : 0);
  });
  std::map<std::uint64_t, BufferUse> uses;
  for (auto touch = touches.begin(); touch != touches.end();) {
    const std::uint64_t line = touch->line;
    BufferUse& use = uses[region_of(line * kLineBytes)];
    use.first_line = std::min(use.first_line, line);
    use.last_line = line;
    Touchers ever;
    while (touch != touches.end() && touch->line == line) {
      Touchers at_once;
      for (const auto turn = touch->turn; touch != touches.end() && touch->line == line && touch->turn == turn;
           ++touch) {
        ever.add(*touch);
        at_once.add(*touch);
        use.touched += std::popcount(touch->sectors);
        use.read |= touch->read;
      }
      at_once.count(use.in_turns, use.together);
    }
    ever.count(use.own, use.shared);
  }
  return uses;
}

bool leaves_sm(const Stop& stop) {
  return stop.event.is_bulk || (stop.event.is_access() && stop.event.kind != Event::Kind::shared);
}

/// Whether every pointer's buffer has a size, and all of them together fit.
bool buffers_fit(const ConstantBank& constants, double bytes) {
  for (std::size_t index = 0; index < constants.buffers(); ++index) {
    const std::optional<std::uint64_t> size = constants.buffer_bytes(kFirstBufferRegion + index);
    bytes -= size ? static_cast<double>(*size) : bytes + 1;
  }
  return bytes >= 0;
}

/// How the whole grid uses one buffer.
struct Traffic {
  double bytes = 0;     ///< that it touches
  double sharers = 1;   ///< blocks that touch each of them
  double together = 1;  ///< those that do so in the same turn
  bool read = false;
};

std::map<std::uint64_t, Traffic> extrapolate(const Plan& plan, Sample sample) {
  const auto blocks = static_cast<double>(plan.grid.size());
  const double scale = sample.blocks > 1 ? (blocks - 1) / (sample.blocks - 1) : 0;
  std::map<std::uint64_t, Traffic> traffic;
  for (const auto& [region, use] : sum_by_buffer(std::move(sample.touches))) {
    if (region < kOtherRegion) continue;
    const double by_blocks = use.own * kSectorBytes / sample.blocks * blocks;
    const auto span = static_cast<double>((use.last_line - use.first_line + 1) * kLineBytes);
    const double seen = std::min(by_blocks / (1 + scale * use.shared / use.own), span);
    // A walk that was cut short while it still met new sectors is taken to go on through the buffer.
    const bool streams = sample.cut_short && 4 * use.own > use.touched;
    const double bytes =
        std::max(seen, streams ? static_cast<double>(plan.constants.buffer_bytes(region).value_or(0)) : 0);
    traffic[region] = {bytes, by_blocks / seen, 1 + scale * use.together / use.in_turns, use.read};
  }
  return traffic;
}

}  // namespace

void estimate_l2_use(Plan& plan, std::int64_t l2_bytes, Job& job) {
  if (std::ranges::none_of(plan.stops, leaves_sm)) return;
  const auto capacity = static_cast<double>(l2_bytes);
  const bool fits = buffers_fit(plan.constants, kAllResident * capacity);
  const Assumptions before = plan.assumptions;  // those of other SMs are not ours to report
  auto early = extrapolate(plan, sample_grid(plan, kForSharing));
  const auto whole = fits ? early : extrapolate(plan, sample_grid(plan, kForSize));
  plan.assumptions = before;

  // Blocks that come to a line much later find it gone, so only those that share it early on count.
  double footprint = 0;
  double read_once = 0;
  double read_by_blocks = 0;
  double read_by_groups = 0;
  for (const auto& [region, traffic] : whole) {
    footprint += traffic.bytes;
    if (!traffic.read) continue;
    const Traffic& sharing = early.try_emplace(region, traffic).first->second;
    read_once += traffic.bytes;
    read_by_blocks += traffic.bytes * sharing.sharers;
    read_by_groups += traffic.bytes * sharing.sharers / sharing.together;
  }
  const double excess = (footprint / capacity - kAllResident) / (kNoneResident - kAllResident);
  const double lost = fits ? 0 : std::clamp(excess, 0.0, 1.0);
  // What L2 still holds at the end is not written in the launch's time.
  job.l2_write_back = lost > 0 ? std::min(lost, 1 - kAllResident * capacity / footprint) : 0;
  if (read_by_blocks > 0) {
    job.l2_hit_rate = 1 - lost * read_once / read_by_blocks;
    job.l2_sharers = read_by_blocks / read_by_groups;
  }
  const auto& instructions = plan.program.instructions;
  if (std::any_of(instructions.begin(), instructions.end(),
                  [](const Instruction& at) { return at.opcode == "UTMALDG"; })) {
    job.l2_sharers = kTensorSharers;
  }
  job.l2_sharers = std::clamp<double>(job.l2_sharers, 1, job.busy_sms);
}

}  // namespace smsp::exec
