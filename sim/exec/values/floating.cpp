// Floating-point arithmetic and conversions. All is exact but MUFU, which is as close as the host's library gets.
#include <algorithm>
#include <cfenv>
#include <numbers>
#include <utility>

#include "exec/values/decoder.hpp"
#include "exec/values/formats.hpp"

namespace smsp::exec {
namespace {

enum class Type : std::uint8_t { f32, f64, f16, bf16, s8, u8, s16, u16, s32, u32, s64, u64 };
constexpr std::array<std::string_view, 12> kTypeNames = {"F32", "F64", "F16", "BF16", "S8",  "U8",
                                                         "S16", "U16", "S32", "U32",  "S64", "U64"};
constexpr std::array<int, 12> kTypeBits = {32, 64, 16, 16, 8, 8, 16, 16, 32, 32, 64, 64};

int bits_of(Type type) { return kTypeBits[static_cast<int>(type)]; }
bool is_integer(Type type) { return type >= Type::s8; }
bool is_signed(Type type) { return static_cast<int>(type) % 2 == 0; }

// Modes. The two low bytes hold a rounding direction, and whatever else one instruction needs.
constexpr std::array<int, 4> kRoundings = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
constexpr Word kRounding = 0x3;
constexpr Word kFlush = 0x4;
constexpr Word kSaturate = 0x8;
constexpr Word kWholeNumber = 0x10;
constexpr Word kNanMatters = 0x20;
constexpr Word kBrainFloat = 0x40;
constexpr int kDetailShift = 8;

Word detail(Lane in, int nibble) { return in.mode >> (kDetailShift + 4 * nibble) & 0xf; }

Word common_mode(const Decoder& d) {
  return d.bit_if("RM", 1) | d.bit_if("FLOOR", 1) | d.bit_if("RP", 2) | d.bit_if("CEIL", 2) | d.bit_if("RZ", 3) |
         d.bit_if("TRUNC", 3) | d.bit_if("FTZ", kFlush) | d.bit_if("FMZ", kFlush) | d.bit_if("SAT", kSaturate);
}

template <Action::Run Run>
void with_rounding(const Action& action, Registers& registers, LaneMask active) {
  // Through a volatile pointer, so that no arithmetic is moved out from between the two calls.
  const volatile Action::Run run = Run;
  std::fesetround(kRoundings[action.mode & kRounding]);
  run(action, registers, active);
  std::fesetround(FE_TONEAREST);
}

/// Nearly all floating-point data is unknown. Arithmetic on its stand-ins would be slow and mean nothing, so one of
/// them stands in for the result too.
template <auto Compute, int Sources, int Conditions>
void compute_if_known(const Action& action, Registers& registers, LaneMask active) {
  using Result = decltype(Compute(Lane{}));
  for (int index = 0; index < Sources && (std::is_same_v<Result, Word> || std::is_same_v<Result, Wide>); ++index) {
    const Slot slot = action.sources[index].slot;
    if ((registers.known(slot) & active) != 0 || registers.uniform(slot)) continue;
    const LaneWords stand_ins = registers.lanes(slot);
    registers.write(action.results[0], stand_ins, 0, active);
    if (std::is_same_v<Result, Wide>) registers.write(action.results[1], stand_ins, 0, active);
    return;
  }
  lanewise<Compute, Sources, Conditions>(action, registers, active);
}

template <auto Compute, int Sources, int Conditions = 0>
void emit_floating(Decoder& d, Action action) {
  constexpr Action::Run kRun = compute_if_known<Compute, Sources, Conditions>;
  action.mode |= common_mode(d);
  action.run = (action.mode & kRounding) == 0 ? kRun : with_rounding<kRun>;
  action.kind = Action::Kind::floating;
  d.emit(action);
}

template <typename Real>
Real saturated(Real value, Lane in) {
  return in.has(kSaturate) ? (value > 0 ? std::min<Real>(value, 1) : 0) : value;
}
float single(Word bits, Lane in) { return to_single(bits, in.has(kFlush)); }
Word single_result(float value, Lane in) { return from_single(saturated(value, in), in.has(kFlush)); }

Word add_singles(Lane in) { return single_result(single(in.a, in) + single(in.b, in), in); }
Word multiply_singles(Lane in) { return single_result(single(in.a, in) * to_single(in.c) * single(in.b, in), in); }
Word fuse_singles(Lane in) { return single_result(std::fma(single(in.a, in), single(in.b, in), single(in.c, in)), in); }
/// Of a NaN and a number the number is returned, unless the instruction propagates NaNs.
double least_or_most_real(double a, double b, Lane in) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == in.has(kNanMatters) ? a : b;
  return (a == b ? std::signbit(a) : a < b) == in.p ? a : b;
}
Word min_max_singles(Lane in) {
  return from_single(static_cast<float>(least_or_most_real(single(in.a, in), single(in.b, in), in)));
}

template <auto Compute, int Sources, int Conditions = 0>
void decode_singles(Decoder& d) {
  Action action{.results = {d.result(), kSink}, .mode = d.bit_if("NAN", kNanMatters)};
  for (int index = 0; index < Sources; ++index) action.sources[index] = d.single();
  action.conditions[0] = d.condition();
  emit_floating<Compute, Sources, Conditions>(d, action);
}

void decode_multiply_singles(Decoder& d) {
  static constexpr std::array<std::string_view, 7> kScales = {"D8", "D4", "D2", "M1", "M2", "M4", "M8"};
  float scale = 1;
  for (int index = 0; index < std::ssize(kScales); ++index) {
    if (d.has(kScales[index])) scale = std::ldexp(1.0F, index - 3);
  }
  emit_floating<multiply_singles, 3>(
      d, {.results = {d.result(), kSink}, .sources = {d.single(), d.single(), Source::immediate(from_single(scale))}});
}

Wide add_doubles(Lane in) { return std::bit_cast<Wide>(to_double(in.a, in.b) + to_double(in.c, in.d)); }
Wide multiply_doubles(Lane in) { return std::bit_cast<Wide>(to_double(in.a, in.b) * to_double(in.c, in.d)); }
Wide fuse_doubles(Lane in) {
  return std::bit_cast<Wide>(std::fma(to_double(in.a, in.b), to_double(in.c, in.d), to_double(in.e, in.f)));
}

template <auto Compute, int Sources>
void decode_doubles(Decoder& d) {
  Action action{.results = d.result_pair()};
  for (int index = 0; index < Sources; index += 2) {
    std::copy_n(d.double_pair().begin(), 2, action.sources.begin() + index);
  }
  emit_floating<Compute, Sources>(d, action);
}

struct Function {
  std::string_view name;
  double (*compute)(double);
};

constexpr double kTurn = 2 * std::numbers::pi;  // SIN and COS take their angle in turns
constexpr std::size_t kDoubleFunctions = 2;     // the first ones, which work on a double's high word
constexpr auto kFunctions = std::to_array<Function>({
    {"RCP64H", [](double x) { return 1 / x; }},
    {"RSQ64H", [](double x) { return 1 / std::sqrt(x); }},
    {"RCP", [](double x) { return 1 / x; }},
    {"RSQ", [](double x) { return 1 / std::sqrt(x); }},
    {"SQRT", [](double x) { return std::sqrt(x); }},
    {"EX2", [](double x) { return std::exp2(x); }},
    {"LG2", [](double x) { return std::log2(x); }},
    {"SIN", [](double x) { return std::sin(kTurn * x); }},
    {"COS", [](double x) { return std::cos(kTurn * x); }},
    {"TANH", [](double x) { return std::tanh(x); }},
});

Word special_function(Lane in) {
  const auto compute = kFunctions[detail(in, 0)].compute;
  if (detail(in, 0) >= kDoubleFunctions) return from_single(static_cast<float>(compute(to_single(in.a, true))), true);
  const auto flush = [](Word high) { return (high & 0x7ff00000) == 0 ? high & 0x80000000 : high; };
  return flush(high_word(std::bit_cast<Wide>(compute(to_double(0, flush(in.a))))));
}

void decode_special_function(Decoder& d) {
  const auto* function =
      std::find_if(kFunctions.begin(), kFunctions.end(), [&](const Function& f) { return d.has(f.name); });
  if (function == kFunctions.end() || d.instruction.modifiers.size() > 1) return d.refuse();
  const auto index = static_cast<Word>(function - kFunctions.begin());
  const Slot result = d.result();
  const bool double_immediate =
      index < kDoubleFunctions && d.peek().kind != OperandKind::reg && d.peek().kind != OperandKind::constant;
  const Source source = double_immediate ? d.double_pair()[1] : d.single();
  emit_floating<special_function, 1>(d,
                                     {.results = {result, kSink}, .mode = index << kDetailShift, .sources = {source}});
}

/// Wide enough for every value of every type.
using Exact = long double;

Exact read_as(Type type, Lane in) {
  const Word part = in.a >> 8 * detail(in, 2);
  switch (type) {
    case Type::f32: return single(in.a, in);
    case Type::f64: return to_double(in.a, in.b);
    case Type::f16: return kFp16.decode(part);
    case Type::bf16: return kBf16.decode(part);
    default: break;
  }
  const int unused = 64 - bits_of(type);
  const Wide top = join(part, in.b) << unused;
  return is_signed(type) ? static_cast<Exact>(static_cast<std::int64_t>(top) >> unused)
                         : static_cast<Exact>(top >> unused);
}

Wide write_as(Type type, Exact value, Lane in) {
  switch (type) {
    case Type::f32: return from_single(static_cast<float>(value), in.has(kFlush));
    case Type::f64: return std::bit_cast<Wide>(static_cast<double>(value));
    case Type::f16: return kFp16.encode(static_cast<double>(value));
    case Type::bf16: return kBf16.encode(static_cast<double>(value));
    default: break;
  }
  const Wide top_bit = Wide{1} << (bits_of(type) - 1);
  if (std::isnan(value)) return in.has(kNanMatters) ? top_bit : 0;
  const auto half = static_cast<Exact>(top_bit);
  if (is_signed(type)) return static_cast<std::int64_t>(std::clamp(value, -half, half - 1));
  return static_cast<Wide>(std::clamp<Exact>(value, 0, 2 * half - 1));
}

Wide convert(Lane in) {
  const Exact value = read_as(static_cast<Type>(detail(in, 1)), in);
  return write_as(static_cast<Type>(detail(in, 0)), in.has(kWholeNumber) ? std::rint(value) : value, in);
}

/// The result's type and the source's. Modifiers name them in that order, and leave out F32 and S32.
std::array<Type, 2> conversion_types(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  const std::array<bool, 2> integer = {opcode[2] == 'I', opcode[0] == 'I'};
  std::array<Type, 2> types = {integer[0] ? Type::s32 : Type::f32, integer[1] ? Type::s32 : Type::f32};
  bool first = true;
  for (const std::string& modifier : instruction.modifiers) {
    const auto* name = std::find(kTypeNames.begin(), kTypeNames.end(), modifier);
    if (name == kTypeNames.end()) continue;
    const auto type = static_cast<Type>(name - kTypeNames.begin());
    if (is_integer(type) == integer[1]) types[1] = type;
    if (is_integer(type) == integer[0] && std::exchange(first, false)) types[0] = type;
  }
  return types;
}

void decode_conversion(Decoder& d) {
  const auto [to, from] = conversion_types(d.instruction);
  Action action{.results = d.result_pair()};
  if (bits_of(to) < 64) action.results[1] = kSink;
  const Operand& operand = d.peek();
  const Word byte = has_modifier(operand, "B1") ? 1 : has_modifier(operand, "B3") ? 3 : 0;
  const Word skipped = has_modifier(operand, "B2") || has_modifier(operand, "H1") ? 2 : byte;
  if (bits_of(from) == 64) {
    std::copy_n((is_integer(from) ? d.integer_pair() : d.double_pair()).begin(), 2, action.sources.begin());
  } else {
    action.sources[0] = is_integer(from) ? d.integer() : d.single();
  }
  const bool half_signs = !is_integer(from) && bits_of(from) == 16 && (operand.negated || operand.absolute);
  const bool half_rounding = !is_integer(to) && bits_of(to) == 16 && (common_mode(d) & kRounding) != 0;
  if (half_signs || half_rounding) return d.refuse();
  action.mode = (static_cast<Word>(to) | static_cast<Word>(from) << 4 | skipped << 8) << kDetailShift;
  if (is_integer(to) || d.instruction.opcode == "FRND") action.mode |= kWholeNumber;
  if (bits_of(to) == 64 || from == Type::f64) action.mode |= kNanMatters;
  emit_floating<convert, 2>(d, action);
}

HalfFormat half_format(Lane in) { return in.has(kBrainFloat) ? kBf16 : kFp16; }

Word pack_halves(Lane in) {
  return half_format(in).encode(to_single(in.a)) << 16 | half_format(in).encode(to_single(in.b));
}

void decode_pack_halves(Decoder& d) {
  const auto& modifiers = d.instruction.modifiers;
  if (!std::all_of(modifiers.begin(), modifiers.end(), [](const std::string& modifier) {
        return modifier == "F16" || modifier == "BF16" || modifier == "F32" || modifier == "PACK_AB";
      })) {
    return d.refuse();
  }
  emit_floating<pack_halves, 2>(
      d, {.results = {d.result(), kSink}, .mode = d.bit_if("BF16", kBrainFloat), .sources = {d.single(), d.single()}});
}

/// A source's detail says which of its halves goes to the low result, and which to the high.
double half_of(Lane in, int source, int half) {
  return half_format(in).decode(std::array{in.a, in.b, in.c}[source] >> 16 * (detail(in, source) >> half & 1));
}
double fuse_half(Lane in, int half) {
  return saturated(half_of(in, 0, half) * half_of(in, 1, half) + half_of(in, 2, half), in);
}
double min_max_half(Lane in, int half) { return least_or_most_real(half_of(in, 0, half), half_of(in, 1, half), in); }

template <auto Compute>
Word both_halves(Lane in) {
  return half_format(in).encode(Compute(in, 1)) << 16 | half_format(in).encode(Compute(in, 0));
}
Word widen_half(Lane in) { return from_single(static_cast<float>(kFp16.decode(kFp16.encode(fuse_half(in, 0))))); }

void read_halves(Decoder& d, Action& action, int index) {
  const Halves halves = d.halves();
  action.sources[index] = halves.source;
  action.mode |= halves.order << (kDetailShift + 4 * index);
}

void decode_min_max_halves(Decoder& d) {
  if (d.has("XORSIGN")) return d.refuse();
  Action action{.results = {d.result(), kSink},
                .mode = d.bit_if("BF16_V2", kBrainFloat) | d.bit_if("NAN", kNanMatters)};
  read_halves(d, action, 0);
  read_halves(d, action, 1);
  action.conditions[0] = d.condition();
  emit_floating<both_halves<min_max_half>, 2, 1>(d, action);
}

void decode_halves(Decoder& d) {
  if (d.has("RELU")) return d.refuse();
  Action action{.results = {d.result(), kSink}, .mode = d.bit_if("BF16_V2", kBrainFloat)};
  const HalfFormat format = half_format({.mode = action.mode});
  action.sources = {Source{}, Source::immediate(format.encode(1)), Source::immediate(format.encode(-0.0))};
  read_halves(d, action, 0);
  if (!d.instruction.opcode.starts_with("HADD2")) read_halves(d, action, 1);
  if (!d.instruction.opcode.starts_with("HMUL2")) read_halves(d, action, 2);
  if (d.has("F32")) return emit_floating<widen_half, 3>(d, action);
  const auto& sources = action.sources;
  if (std::all_of(sources.begin(), sources.end(), [](const Source& source) { return source.slot == kZero; })) {
    // The compiler uses this form to load a constant.
    const Lane in = gather<3>(action.mode | common_mode(d), [&](int index) { return sources[index].apply(0); });
    return d.emit(move(action.results[0], Source::immediate(both_halves<fuse_half>(in))));
  }
  emit_floating<both_halves<fuse_half>, 3>(d, action);
}

}  // namespace

std::span<const Semantics> floating_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"FADD", decode_singles<add_singles, 2>},
      {"FMUL", decode_multiply_singles},
      {"FFMA", decode_singles<fuse_singles, 3>},
      {"FMNMX", decode_singles<min_max_singles, 2, 1>},
      {"DADD", decode_doubles<add_doubles, 4>},
      {"DMUL", decode_doubles<multiply_doubles, 4>},
      {"DFMA", decode_doubles<fuse_doubles, 6>},
      {"MUFU", decode_special_function},
      {"I2F", decode_conversion},
      {"I2FP", decode_conversion},
      {"F2I", decode_conversion},
      {"F2F", decode_conversion},
      {"I2I", decode_conversion},
      {"FRND", decode_conversion},
      {"F2FP", decode_pack_halves},
      {"HADD2", decode_halves},
      {"HMUL2", decode_halves},
      {"HFMA2", decode_halves},
      {"HMNMX2", decode_min_max_halves},
  });
  return kTable;
}

}  // namespace smsp::exec
