// What the tests of the readers share.
#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "catch.hpp"
#include "sass/input/read.hpp"

namespace smsp {

inline std::string sample_path(const std::string& name) { return SMSP_SOURCE_DIR "/tests/sass/input/data/" + name; }

inline std::string sample_text(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(sample_path(name)).rdbuf();
  return text.str();
}

inline Program program_in(const std::string& text, const ReadOptions& options = {}) {
  return read_text(text, "f", options).kernels.front().program;
}

/// The message with which a text is refused.
inline std::string refusal_of(const std::string& text, const ReadOptions& options = {}) {
  try {
    read_text(text, "f", options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

inline std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

/// All that the model sees of two programs is equal. A branch's target may be written in another way.
inline void check_same_code(const Program& ours, const Program& theirs, bool with_control = true) {
  REQUIRE(ours.instructions.size() == theirs.instructions.size());
  for (std::size_t i = 0; i < ours.instructions.size(); ++i) {
    Instruction a = ours.instructions[i];
    Instruction b = theirs.instructions[i];
    INFO(a.text << " against " << b.text);
    if (a.target() && b.target()) a.operands.back().name = b.operands.back().name;
    CHECK(std::tie(a.address, a.guard, a.guard_inverted, a.opcode, a.modifiers, a.operands, a.memory) ==
          std::tie(b.address, b.guard, b.guard_inverted, b.opcode, b.modifiers, b.operands, b.memory));
    CHECK((!with_control || a.control == b.control));
  }
}

}  // namespace smsp
