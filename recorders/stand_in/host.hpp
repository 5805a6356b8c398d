// The stand-in's ties to the outside: `smsp capture`, and the user's terminal.
#pragma once

#include <driver_types.h>

#include <atomic>
#include <string>

#include "common/journal.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

Journal& journal();

/// On the way it lets smsp read and write this process's memory, and prints what kernels have printed. Throws a
/// Refusal, or std::runtime_error with smsp's words.
nlohmann::json ask(const char* kind, const nlohmann::json& about = {});

/// For a question that gets no reply.
void announce(const char* kind, const nlohmann::json& about = {});

/// The error of a kernel that has failed, which nothing clears.
std::atomic<cudaError_t>& sticky_error();

const DeviceFacts& device();

/// Writes a line to standard error, unless the same has been written before.
void tell_once(const std::string& sentence);

/// Ends the program where going on could only give wrong results. What it has printed and launched is kept.
[[noreturn]] void stop(const std::string& reason);

}  // namespace smsp::record
