// Results as JSON. docs/command-line.md lists the keys, which are a promise.
#pragma once

#include <string>

#include "smsp/result.hpp"
#include "study/commands/compare.hpp"
#include "study/commands/gate/changes.hpp"
#include "study/commands/sweep.hpp"
#include "study/commands/whole_capture.hpp"
#include "support/error.hpp"

namespace smsp {

std::string to_json(const Result& result);
std::string to_json(const Sweep& sweep);
std::string to_json(const Comparison& comparison);
std::string to_json(const CaptureComparison& comparison);
std::string to_json(const BuildComparison& comparison);
std::string to_json(const CaptureResult& capture);
std::string to_json(const InputError& error);

/// With its quotes.
std::string json_string(std::string_view text);

}  // namespace smsp
