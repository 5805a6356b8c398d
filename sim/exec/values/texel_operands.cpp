#include "exec/values/texel_operands.hpp"

#include "exec/values/lanewise.hpp"
#include "sass/isa/effects.hpp"
#include "sass/isa/operand_widths.hpp"

namespace smsp::exec {
namespace {

/// The layer and the coordinates start at the first register, and the rest at the second. With .SCR they are all one
/// row, of which each register has half.
void assign_sources(const Decoder& d, TextureOperands& operands, bool layered, bool has_own_handle,
                    std::array<Register, 2> registers) {
  std::vector<Source*> row;
  if (layered) row.push_back(&operands.layer);
  for (int axis = 0; axis < operands.dimensions; ++axis) row.push_back(&operands.coordinates[axis]);
  auto in_first = static_cast<int>(row.size());
  if (has_own_handle) row.push_back(&operands.handle);
  if (d.has("LL")) row.push_back(&operands.level);
  if (d.has("AOFFI")) row.push_back(&operands.offsets);
  if (d.has("SCR")) in_first = static_cast<int>(row.size() + 1) / 2;
  for (int index = 0; index < std::ssize(row); ++index) {
    row[index]->slot = index < in_first ? slot_of(registers[0], index) : slot_of(registers[1], index - in_first);
  }
}

}  // namespace

std::optional<Source> take_handle(Decoder& d) {
  if (d.at_end()) return std::nullopt;
  if (d.peek().kind == OperandKind::integer) {
    const auto bank = static_cast<int>(d.take().value);
    return d.constant(bank, 4 * (d.take().value & 0x3fff));
  }
  if (d.peek().kind != OperandKind::reg || d.peek().reg.file != RegisterFile::uniform) return std::nullopt;
  const Source handle = d.bits();
  if (d.peek().kind == OperandKind::integer && d.take().value != 0) d.refuse();
  return handle;
}

std::array<Slot, 4> take_channels(Decoder& d, std::array<Slot, 2> later, std::array<Slot, 2> earlier) {
  const std::array<Slot, 4> slots = {earlier[0], earlier[1], later[0], later[1]};
  const auto* slot = slots.begin();
  std::array<Slot, 4> results{kSink, kSink, kSink, kSink};
  for_each_lane(d.at_end() ? 0xf : d.take().value & 0xf, [&](int channel) { results[channel] = *slot++; });
  return results;
}

TextureOperands take_texture_operands(Decoder& d) {
  const std::array<Slot, 2> later = d.result_pair();
  const std::array<Slot, 2> earlier = d.result_pair();
  std::array<Register, 2> registers = {d.take().reg, {}};
  if (d.peek().kind == OperandKind::reg && d.peek().reg.file == RegisterFile::general) registers[1] = d.take().reg;
  const std::optional<Source> handle = take_handle(d);
  const std::string& shape = d.take().name;
  TextureOperands operands{.results = take_channels(d, later, earlier),
                           .dimensions = shape.ends_with("1D")   ? 1
                                         : shape.ends_with("2D") ? 2
                                                                 : 3,
                           .of_cubes = shape.ends_with("CUBE"),
                           .handle = handle.value_or(Source{})};
  assign_sources(d, operands, shape.starts_with("ARRAY_"), !handle, registers);
  return operands;
}

SurfaceOperands take_surface_operands(Decoder& d) {
  SurfaceOperands operands{.bytes = access_bytes(d.instruction)};
  operands.x_unit = d.has("BA") ? 1 : operands.bytes;
  const bool reads = d.instruction.opcode == "SULD";
  if (reads) operands.data = d.take().reg;
  const Register place = d.take().reg;
  if (!reads) operands.data = d.take().reg;
  int next = 0;
  operands.coordinates[0].slot = slot_of(place, next++);
  if (!d.has("1D") && !d.has("1D_ARRAY")) operands.coordinates[1].slot = slot_of(place, next++);
  if (!d.has("1D") && !d.has("2D")) operands.coordinates[2].slot = slot_of(place, next);
  const std::optional<Source> handle = take_handle(d);
  operands.handle = handle ? *handle : d.bits();
  return operands;
}

}  // namespace smsp::exec
