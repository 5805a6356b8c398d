// The stand-in's ties to the outside: `smsp capture`, and the user's terminal.
#pragma once

#include <string>

#include "common/journal.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

Journal& journal();

/// Throws std::runtime_error with smsp's words when there is no answer.
nlohmann::json ask(const char* kind, const nlohmann::json& about = {});

const DeviceFacts& device();

/// Writes a line to standard error, unless the same has been written before.
void tell_once(const std::string& sentence);

/// Ends the program where going on could only give wrong results. What it has printed and launched is kept.
[[noreturn]] void stop(const std::string& reason);

}  // namespace smsp::record
