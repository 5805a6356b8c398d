// Conversions of one number from a type to another. Each goes through a double.
#include <algorithm>
#include <cmath>
#include <utility>

#include "exec/values/floating.hpp"
#include "exec/values/rounding.hpp"

namespace smsp::exec {
namespace {

enum class Scalar : std::uint8_t { f32, f64, f16, bf16, s8, u8, s16, u16, s32, u32, s64, u64 };
constexpr std::array<std::string_view, 12> kScalarNames = {"F32", "F64", "F16", "BF16", "S8",  "U8",
                                                           "S16", "U16", "S32", "U32",  "S64", "U64"};

constexpr bool is_integer(Scalar type) { return type >= Scalar::s8; }
constexpr bool is_signed(Scalar type) { return static_cast<int>(type) % 2 == 0; }
constexpr int bits_of(Scalar type) {
  if (is_integer(type)) return 8 << (static_cast<int>(type) - static_cast<int>(Scalar::s8)) / 2;
  return type == Scalar::f32 ? 32 : type == Scalar::f64 ? 64 : 16;
}

// The mode holds both types, and its details are the bytes of the source that are skipped, and the source's signs.
constexpr Word kWholeNumber = 0x20;
constexpr Word kNanToZero = 0x40;

constexpr Word conversion_mode(Scalar to, Scalar from, Rounding rounding = Rounding::nearest) {
  return static_cast<Word>(to) << 8 | static_cast<Word>(from) << 12 | static_cast<Word>(rounding) |
         (is_integer(to) ? kWholeNumber : 0);
}
Scalar result_type(Lane in) { return static_cast<Scalar>(in.mode >> 8 & 0xf); }
Scalar source_type(Lane in) { return static_cast<Scalar>(in.mode >> 12 & 0xf); }

double high_part(Lane in) {
  return 0x1p32 * (is_signed(source_type(in)) ? static_cast<double>(as_signed(in.b)) : static_cast<double>(in.b));
}

/// Exact, but for an integer of more than 53 digits, which is rounded to odd.
double read_scalar(Lane in) {
  const Scalar type = source_type(in);
  const Word part = in.a >> 8 * detail_of(in.mode, 0);
  if (type == Scalar::f32) return to_single(in.has(kFlush) ? from_single(to_single(in.a), true) : in.a);
  if (type == Scalar::f64) return to_double(in.a, in.b);
  if (type == Scalar::f16) return kFp16.decode(part);
  if (type == Scalar::bf16) return to_single(part << 16, in.has(kFlush));
  if (bits_of(type) == 64) {
    const Word lost = std::abs(high_part(in)) >= 0x1p52 ? 0x7ff : 0;
    return high_part(in) + ((in.a | ((in.a & lost) + lost)) & ~lost);
  }
  const int unused = 32 - bits_of(type);
  if (is_signed(type)) return as_signed(part << unused) >> unused;
  return part << unused >> unused;
}

double whole_number(double value, Rounding rounding) {
  if (rounding == Rounding::down) return std::floor(value);
  if (rounding == Rounding::up) return std::ceil(value);
  return rounding == Rounding::zero ? std::trunc(value) : std::nearbyint(value);
}

/// A NaN gives the type's top bit alone, unless .NTZ makes it zero.
Wide write_integer(double value, Lane in) {
  const Scalar type = result_type(in);
  const Wide top_bit = Wide{1} << (bits_of(type) - 1);
  const double least = is_signed(type) ? -static_cast<double>(top_bit) : 0;
  const double end = least + 2 * static_cast<double>(top_bit);
  const Wide of_nan = in.has(kNanToZero) ? 0 : is_signed(type) ? -top_bit : top_bit;
  if (bits_of(type) < 64) {
    const double within = std::min(end - 1, std::max(least, value));
    const Word word = is_signed(type) ? static_cast<std::int32_t>(within) : static_cast<Word>(within);
    return std::isnan(value) ? low_word(of_nan) : word;
  }
  if (std::isnan(value)) return of_nan;
  if (value >= end) return is_signed(type) ? top_bit - 1 : ~Wide{0};
  const double within = std::max(least, value);
  return is_signed(type) ? static_cast<std::int64_t>(within) : static_cast<Wide>(within);
}

/// .FTZ flushes what is denormal when it has been rounded to all 24 digits.
Word write_single(double value, Lane in) {
  const bool tiny = in.has(kFlush) && std::abs(to_single(round_to_single(2 * value, rounding_of(in)))) < 0x1p-125F;
  const Word bits = round_to_single(value, rounding_of(in)) & ~(all_or_none(tiny) >> 1);
  return source_type(in) == Scalar::f64 || is_integer(source_type(in)) ? bits : from_single(to_single(bits));
}

Word write_half(const FloatFormat& format, double value, Lane in) {
  if (source_type(in) == Scalar::f32) return format.encode(static_cast<float>(value), rounding_of(in));
  if (source_type(in) != Scalar::f64 || !std::isnan(value)) return format.encode(value, rounding_of(in));
  const Word quiet = in.b | 0x80000;
  return format.encode(std::copysign(HUGE_VAL, value)) | (quiet & 0xfffff) >> (20 - format.fraction_bits);
}

/// To and from FP64, a NaN keeps its sign and the top of its fraction.
Wide convert(Lane in) {
  double source = read_scalar(in);
  if (result_type(in) == Scalar::f64 || source_type(in) == Scalar::f64) {
    const auto bits = std::bit_cast<Wide>(source);
    source =
        std::isnan(source) ? source : to_double(low_word(bits), with_signs(high_word(bits), detail_of(in.mode, 1)));
  }
  const double value = in.has(kWholeNumber) ? whole_number(source, rounding_of(in)) : source;
  const Scalar type = result_type(in);
  if (is_integer(type)) return write_integer(value, in);
  if (type == Scalar::f32) return write_single(value, in);
  if (type == Scalar::f16) return write_half(kFp16, value, in);
  if (type == Scalar::bf16) return write_half(kBf16, value, in);
  if (source_type(in) < Scalar::s64) return std::bit_cast<Wide>(value) | (std::isnan(value) ? Wide{1} << 51 : 0);
  const double nearest = high_part(in) + in.a;
  return directed<Wide>(nearest, in.a - (nearest - high_part(in)), rounding_of(in));
}
Word convert_to_word(Lane in) { return low_word(convert(in)); }

/// The result's type and the source's. Modifiers name them in that order, and leave out F32 and S32.
std::array<Scalar, 2> conversion_types(const Instruction& instruction) {
  const std::string_view opcode = std::string_view(instruction.opcode).substr(instruction.opcode[0] == 'U' ? 1 : 0);
  const std::array<bool, 2> integer = {opcode[2] == 'I', opcode[0] == 'I'};
  std::array<Scalar, 2> types = {integer[0] ? Scalar::s32 : Scalar::f32, integer[1] ? Scalar::s32 : Scalar::f32};
  bool first = true;
  for (const std::string& modifier : instruction.modifiers) {
    const auto* name = std::ranges::find(kScalarNames, modifier);
    if (name == kScalarNames.end()) continue;
    const auto type = static_cast<Scalar>(name - kScalarNames.begin());
    if (is_integer(type) == integer[1]) types[1] = type;
    if (is_integer(type) == integer[0] && std::exchange(first, false)) types[0] = type;
  }
  return types;
}

void emit_conversion(Decoder& d, const Action& action, Scalar to, Scalar from) {
  using enum Scalar;
  constexpr Word kToSigned = conversion_mode(s32, f32) | kNanToZero;
  constexpr Word kToUnsigned = conversion_mode(u32, f32) | kNanToZero;
  constexpr Word kRoundSingle = conversion_mode(f32, f32) | kWholeNumber;
  constexpr auto kDown = static_cast<Word>(Rounding::down);
  constexpr auto kUp = static_cast<Word>(Rounding::up);
  constexpr auto kTruncate = static_cast<Word>(Rounding::zero);
  if (bits_of(to) == 64) {
    return emit_floating<convert, 2, 0, conversion_mode(f64, f32), conversion_mode(f64, s32)>(d, action);
  }
  if (bits_of(from) == 64) {
    return emit_floating<convert_to_word, 2, 0, conversion_mode(f32, f64), conversion_mode(s32, f64) | kTruncate>(
        d, action);
  }
  emit_floating<convert_to_word, 1, 0, conversion_mode(f32, s32), conversion_mode(f32, s32) | kUp,
                conversion_mode(f32, u32), conversion_mode(f32, u32) | kUp, conversion_mode(f32, s8),
                conversion_mode(f32, u8), conversion_mode(f32, s16), conversion_mode(f32, u16),
                conversion_mode(f16, f32), conversion_mode(bf16, f32), kToSigned, kToSigned | kDown,
                kToSigned | kTruncate, kToUnsigned | kTruncate, kToUnsigned | kTruncate | kFlush, kRoundSingle,
                kRoundSingle | kDown, kRoundSingle | kTruncate>(d, action);
}

void decode_conversion(Decoder& d) {
  const auto [to, from] = conversion_types(d.instruction);
  Action action{.results = d.result_pair(), .mode = conversion_mode(to, from) | d.bit_if("NTZ", kNanToZero)};
  if (bits_of(to) < 64) action.results[1] = kSink;
  if (d.instruction.opcode.ends_with("FRND")) action.mode |= kWholeNumber;
  if (is_integer(to) && is_integer(from) && !d.has("SAT")) d.refuse();
  action.mode |= as_detail(first_byte_of(d.peek()), 0);
  if (!is_integer(from) && (from == Scalar::f64 || to == Scalar::f64)) action.mode |= as_detail(take_sign_detail(d), 1);
  if (bits_of(from) == 64) {
    std::ranges::copy(is_integer(from) ? d.integer_pair() : d.double_pair(), action.sources.begin());
  } else if (is_integer(from)) {
    action.sources[0] = d.integer();
  } else {
    action.sources[0] = from == Scalar::f32 ? d.single() : d.half(from == Scalar::f16 ? kFp16 : kBf16).source;
  }
  emit_conversion(d, action, to, from);
}

}  // namespace

std::span<const Semantics> conversion_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"I2F", decode_conversion, "F16 BF16 F32 F64 S8 U8 S16 U16 S32 U32 S64 U64 RN RM RP RZ", "B0 B1 B2 B3 H0 H1"},
      {"I2FP", decode_conversion, "F32 S32 U32 RZ"},
      {"F2I", decode_conversion, "F16 BF16 F32 F64 S8 U8 S16 U16 S32 U32 S64 U64 FLOOR CEIL TRUNC FTZ NTZ", "H0 H1"},
      {"F2F", decode_conversion, "F16 BF16 F32 F64 RN RM RP RZ FTZ", "H0 H1"},
      {"FRND", decode_conversion, "F16 BF16 F32 F64 FLOOR CEIL TRUNC FTZ", "H0 H1"},
      {"I2I", decode_conversion, "S8 U8 S16 U16 S32 SAT"},
  });
  return kTable;
}

}  // namespace smsp::exec
