#include "sass/input/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sass/input/code_reader.hpp"
#include "sass/input/csv.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/turing_assembly.hpp"

namespace smsp {
namespace {

/// Empties what lies between a /* and its */ on a later line. A /* that never closes ends with its line.
void remove_block_comments(std::vector<Line>& lines) {
  auto open = lines.end();
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const std::size_t close = line->text.find("*/");
    if (open != lines.end() && close < line->text.find("/*")) {
      std::for_each(std::next(open), line, [](Line& inside) { inside.text.clear(); });
      line->text.replace(0, close + 2, close + 2, ' ');
      open = lines.end();
    }
    const std::size_t last = line->text.rfind("/*");
    const bool opens = last < line->text.find("//") && line->text.find("*/", last) == std::string::npos;
    if (opens) open = line;
  }
}

/// A profiler's row without the header that would name its columns. Its code follows its address in memory.
void unwrap_row(Line& line) {
  constexpr std::uint64_t kLowestInMemory = std::uint64_t{1} << 32;
  if (line.text.find("/*") != std::string::npos) return;
  const char separator = separator_of(line.text);
  const std::vector<CsvCell> cells = cells_of(line.text, separator);
  for (std::size_t column = 0; column < 2 && column + 1 < cells.size(); ++column) {
    std::string digits(text_of(line, cells[column]));
    std::erase(digits, ' ');
    const auto address = parse_unsigned(digits, 16);
    if (address.value_or(0) < kLowestInMemory) continue;
    // Tabs may as well part an opcode from its operands.
    CsvCell code = cells[column + 1];
    if (separator == '\t' && line.text.find('"') == std::string::npos) code.end = line.text.size();
    line.text = fmt::format("/*{:x}*/ {}", *address, text_of(line, code));
    return;
  }
}

Program read_code(std::vector<Line>& lines, Program program, const ReadOptions& options,
                  std::vector<std::string>& assumptions) {
  const std::string file = program.file;
  remove_block_comments(lines);
  std::ranges::for_each(lines, unwrap_row);
  const bool is_turing_assembly = resolve_turing_names(lines, program);
  CodeReader code(std::move(program));
  code.builder().infer_target({options.target, is_turing_assembly});
  for (const Line& line : lines) {
    const Scanner scanner(line, file);
    if (scanner.sees("digraph") || scanner.sees("[{\"")) {
      scanner.fail("nvdisasm's graphs and JSON lack the control bits and are not read; run nvdisasm -hex");
    }
    code.read(split_statement(line, file));
  }
  return std::move(code).finish(assumptions);
}

void append_callee(Program& program, Program callee) {
  constexpr std::uint64_t kFunctionAlignment = 128;
  if (program.instructions.size() + callee.instructions.size() > limits::kInstructions) {
    throw InputError({program.file}, fmt::format("more than the limit of {} instructions in one kernel and its callees",
                                                 limits::kInstructions));
  }
  const int first = static_cast<int>(program.instructions.size());
  const std::uint64_t start = (program.instructions.back().address / kFunctionAlignment + 1) * kFunctionAlignment;
  for (const auto& [label, index] : callee.labels) program.labels.emplace(label, first + index);
  for (Instruction& instruction : callee.instructions) {
    instruction.address += start;
    if (instruction.target()) instruction.operands.back().value += first;
    for (int& target : instruction.cases) target += first;
    program.instructions.push_back(std::move(instruction));
  }
}

}  // namespace

Program read_listing(FunctionText& text, const ReadOptions& options) {
  Program program = read_code(text.lines, std::move(text.program), options, text.assumptions);
  std::map<std::string, std::int64_t> entries;
  const auto entry_of = [&](const std::string& name, std::vector<Line>& lines) {
    const auto [entry, is_new] = entries.emplace(name, std::ssize(program.instructions));
    if (is_new) {
      append_callee(program,
                    read_code(lines, {.file = program.file, .target = program.target}, options, text.assumptions));
      if (entry->second == std::ssize(program.instructions)) entry->second = Operand::kOutside;
    }
    return entry->second;
  };
  // The program grows as it is searched, so a callee's own callees are found too.
  for (std::size_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& call = program.instructions[index];
    if (call.traits().transfer != Transfer::call || call.operands.empty() || call.target()) continue;
    if (call.operands.back().kind == OperandKind::reg) {
      // A pointer can lead to any function of the module.
      for (auto& [name, lines] : text.device_functions) {
        if (program.instructions.size() + lines.size() <= limits::kInstructions / 2) entry_of(name, lines);
      }
    } else if (const auto lines = text.device_functions.find(call.operands.back().name);
               call.operands.back().kind == OperandKind::target && lines != text.device_functions.end()) {
      const std::int64_t entry = entry_of(lines->first, lines->second);
      program.instructions[index].operands.back().value = entry;
    }
  }
  return program;
}

}  // namespace smsp
