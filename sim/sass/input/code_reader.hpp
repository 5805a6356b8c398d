// Reads the lines that listings and traces have in common: instructions, labels, encodings, and the words around them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sass/input/program_builder.hpp"
#include "sass/input/statement.hpp"

namespace smsp {

[[noreturn]] void refuse_prose(const Scanner& where);

class CodeReader {
 public:
  explicit CodeReader(Program program) : builder_(std::move(program)) {}

  /// Directives are the caller's to read; only their labels are taken. `hint` is what a trace says of memory.
  void read(const Statement& statement, const MemoryHint& hint = {});

  [[nodiscard]] ProgramBuilder& builder() { return builder_; }
  [[nodiscard]] int size() const { return builder_.size(); }

  /// Adds a sentence to `assumptions` for each part of the text that was skipped or reinterpreted.
  Program finish(std::vector<std::string>& assumptions) &&;

 private:
  void read_instructions(Statement statement, const MemoryHint& hint);
  /// Returns what is left of the line after the instruction's semicolon.
  std::optional<Scanner> read_instruction(const Statement& statement, const MemoryHint& hint);
  void read_source_line(Scanner scanner);
  void read_prose(const Statement& statement);

  ProgramBuilder builder_;
  SourceLine source_;
  std::optional<Scanner> first_possible_typo_;  ///< a line that may be a mistyped instruction
  bool after_fence_ = false;
  bool after_source_line_ = false;
  bool from_a_tool_ = false;
  int removed_ = 0;  ///< lines with a diff's minus
  int added_ = 0;

  // The numbers of the lines that the report's assumptions mention.
  std::vector<int> prose_lines_;
  std::vector<int> gap_lines_;
  std::vector<int> truncated_lines_;
  std::vector<int> partial_control_lines_;
  std::vector<int> multi_instruction_lines_;
  int first_line_ = 0;  ///< with an instruction
  int last_line_ = 0;
};

}  // namespace smsp
