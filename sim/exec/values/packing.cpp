// Conversions of two numbers at once, to and from the narrow types that share a register.
#include <algorithm>
#include <cmath>

#include "exec/values/floating.hpp"

namespace smsp::exec {
namespace {

enum class Packed : std::uint8_t { f16, f32, bf16, tf32, e4m3, e5m2, e3m2, e2m3, e2m1, e8 };
constexpr std::array<std::string_view, 10> kPackedNames = {"F16",  "F32",  "BF16", "TF32", "E4M3",
                                                           "E5M2", "E3M2", "E2M3", "E2M1", "E8"};
constexpr std::array<FloatFormat, 10> kPackedFormats = {kFp16, {},    kBf16, kTf32, kE4m3,
                                                        kE5m2, kE3m2, kE2m3, kE2m1, kUe8m0};

// The mode holds both types, and its first detail the bytes of the source that are skipped.
constexpr Word kFinite = 0x20;

constexpr Word packing_mode(Packed to, Packed from) {
  return static_cast<Word>(to) << 8 | static_cast<Word>(from) << 12;
}
const FloatFormat& packed_format(Lane in) { return kPackedFormats[in.mode >> 8 & 0xf]; }
const FloatFormat& unpacked_format(Lane in) { return kPackedFormats[in.mode >> 12 & 0xf]; }

/// A number of six bits has a byte to itself.
int room_for(const FloatFormat& format) { return format.bits() == 6 ? 8 : format.bits(); }

Word narrow(float value, Lane in) {
  return packed_format(in).encode(clamped(value, in), rounding_of(in), in.has(kFinite));
}

/// The pair goes to the bottom, and what is left of the register comes from the bottom of c.
Word pack_above(Word high, Word low, Word c, int room) { return (c << room | high) << room | low; }

Word pack_floats(Lane in) {
  return pack_above(narrow(to_single(in.a), in), narrow(to_single(in.b), in), in.c, room_for(packed_format(in)));
}
Word pack_one_float(Lane in) { return narrow(to_single(in.a), in); }

Word repack(Lane in) {
  const FloatFormat& from = unpacked_format(in);
  const Word pair = in.a >> 8 * detail_of(in.mode, 0);
  return pack_above(narrow(from.decode(pair >> room_for(from)), in), narrow(from.decode(pair), in), in.b,
                    room_for(packed_format(in)));
}

/// .RS adds a half of c below the last digit of each number, and then cuts it off.
Word pack_at_random(Lane in) {
  const FloatFormat& format = packed_format(in);
  const auto round = [&](Word single, Word random) {
    const float value = clamped(to_single(single), in);
    const Word inner = format.encode(value, Rounding::zero, in.has(kFinite));
    const Word outer = format.encode(value, value < 0 ? Rounding::down : Rounding::up, in.has(kFinite));
    const double step = format.decode(inner | 1) - format.decode(inner & ~Word{1});
    const auto chances = static_cast<double>(Word{1} << (23 - format.fraction_bits));
    return (value - format.decode(inner)) / step + std::fmod(random, chances) / chances >= 1 ? outer : inner;
  };
  return round(in.a, in.c >> 16) << 16 | round(in.b, in.c & 0xffff);
}

/// The result's type and the source's, in that order. Before sm_89, F16 and F32 are left out.
std::array<Packed, 2> packing_types(const Instruction& instruction) {
  std::array<Packed, 2> types = {Packed::f16, Packed::f32};
  std::size_t found = 0;
  for (const std::string& modifier : instruction.modifiers) {
    const auto* name = std::ranges::find(kPackedNames, modifier);
    if (name != kPackedNames.end() && found < types.size())
      types[found++] = static_cast<Packed>(name - kPackedNames.begin());
  }
  return types;
}

void decode_repack(Decoder& d, Action action) {
  using enum Packed;
  if (d.peek().negated || d.peek().absolute) d.refuse();
  action.mode |= as_detail(first_byte_of(d.peek()), 0);
  action.sources = {d.bits(), d.has("UNPACK_B_MERGE_C") ? d.bits() : Source{}};
  emit_floating<repack, 2, 0, packing_mode(f16, e4m3), packing_mode(f16, e5m2), packing_mode(f16, e2m1)>(d, action);
}

void decode_pack_floats(Decoder& d) {
  using enum Packed;
  const auto [to, from] = packing_types(d.instruction);
  Action action{.results = {d.result(), kSink}, .mode = packing_mode(to, from) | d.bit_if("SATFINITE", kFinite)};
  const bool unpacks = d.has("UNPACK_B") || d.has("UNPACK_B_MERGE_C");
  const bool single = d.has("PACK_B") || d.has("MERGE_C");
  // Which of its random bits the card gives to each number of fewer than 16 bits is not documented.
  if (to == f32 || from == tf32 || (to == tf32 && !single) || unpacks == (from == f32) ||
      (d.has("RS") && !d.has("PACK_AB"))) {
    return d.refuse();
  }
  if (unpacks) return decode_repack(d, action);
  if (single) {
    action.sources[0] = d.single();
    if (d.has("MERGE_C") && d.take() != Operand{}) d.refuse();
    return emit_floating<pack_one_float, 1, 0, packing_mode(tf32, f32)>(d, action);
  }
  action.sources = {d.single(), d.single(), d.has("PACK_AB_MERGE_C") || d.has("RS") ? d.bits() : Source{}};
  if (d.has("RS")) return emit_floating<rarely<pack_at_random>, 3, 0>(d, action);
  emit_floating<pack_floats, 3, 0, packing_mode(f16, f32), packing_mode(bf16, f32), packing_mode(f16, f32) | kRelu,
                packing_mode(bf16, f32) | kRelu, packing_mode(e4m3, f32) | kFinite, packing_mode(e5m2, f32) | kFinite,
                packing_mode(e2m1, f32) | kFinite>(d, action);
}

/// Sources d and e are the bounds, and the detail is the width.
Word pack_integers(Lane in) {
  const auto room = static_cast<int>(in.mode >> kDetailShift);
  const auto cut = [&](Word value) {
    return static_cast<Word>(std::clamp(as_signed(value), as_signed(in.d), as_signed(in.e))) & (in.e - in.d);
  };
  return pack_above(cut(in.a), cut(in.b), in.c, room);
}

Word round_and_pack(Lane in) {
  const auto whole = [&](Word bits) {
    const float within = std::min(256.0F, std::max(-256.0F, to_single(bits)));
    const auto nearest = static_cast<std::int32_t>(std::nearbyint(within));
    return choose(is_nan(bits), 0, rounding_of(in) == Rounding::zero ? static_cast<std::int32_t>(within) : nearest);
  };
  in.a = whole(in.a);
  in.b = whole(in.b);
  return pack_integers(in);
}

template <Source (Decoder::*Read)()>
Action read_integer_packing(Decoder& d) {
  Action action{.results = {d.result(), kSink}, .sources = {(d.*Read)(), (d.*Read)(), d.bits()}};
  for (const Word width : {2, 4, 8, 16}) {
    const bool is_signed = d.has('S' + std::to_string(width));
    if (!is_signed && !d.has('U' + std::to_string(width))) continue;
    const Word least = is_signed ? ~Word{0} << (width - 1) : 0;
    action.sources[3] = Source::immediate(d.has("RELU") ? 0 : least);
    action.sources[4] = Source::immediate(least + (Word{1} << width) - 1);
    action.mode = as_detail(width, 0);
  }
  if (action.mode == 0) d.refuse();
  return action;
}

void decode_pack_integers(Decoder& d) {
  Action action = read_integer_packing<&Decoder::integer>(d);
  action.run = lanewise<pack_integers, 5>;
  if (!d.has("SAT")) d.refuse();
  d.emit(action);
}

void decode_round_and_pack(Decoder& d) {
  if (!d.has("NTZ")) d.refuse();
  emit_floating<round_and_pack, 5, 0>(d, read_integer_packing<&Decoder::single>(d));
}

}  // namespace

std::span<const Semantics> packing_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"F2FP", decode_pack_floats,
       "F16 F32 BF16 TF32 E4M3 E5M2 E3M2 E2M3 E2M1 E8 RP RZ RS RELU SATFINITE "
       "PACK_AB PACK_AB_MERGE_C PACK_B MERGE_C UNPACK_B UNPACK_B_MERGE_C",
       "B0 B1 B2 B3 H0 H1"},
      {"I2IP", decode_pack_integers, "S2 U2 S4 U4 S8 U8 S16 U16 S32 SAT RELU", "24 28"},
      {"F2IP", decode_round_and_pack, "S8 U8 F32 TRUNC NTZ RELU"},
  });
  return kTable;
}

}  // namespace smsp::exec
