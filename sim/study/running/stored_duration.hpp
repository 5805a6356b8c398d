// Keeps a launch's simulated duration on disk, so that a program which is run again need not wait for it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/running/durations.hpp"

namespace smsp {

/// It has neither its work's number nor its conditions.
std::optional<Duration> stored_duration(const std::string& key);
void store_duration(const std::string& key, const Duration& duration);

/// They have only what a summary shows.
std::optional<std::vector<Finding>> stored_findings(const std::string& key);
void store_findings(const std::string& key, const std::vector<Finding>& findings);

}  // namespace smsp
