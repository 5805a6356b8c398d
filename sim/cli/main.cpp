#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <memory>

#include "cli/perform.hpp"
#include "report/json.hpp"
#include "report/markup.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"

namespace {

/// Writes "smsp: LEVEL: message" to standard error, in colour on a terminal. Threads may call it at once.
void write_log(spdlog::level::level_enum level, std::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made("smsp", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made.set_pattern("%n: %^%l%$: %v");
    return made;
  }();
  const std::string shown = smsp::printable_lines(message);
  logger.log(level, spdlog::string_view_t(shown));
}

void complain(std::string_view message) { write_log(spdlog::level::err, message); }

int perform_and_log(const smsp::Command& command) {
  if (command.verbose) smsp::set_log_sink([](std::string_view line) { write_log(spdlog::level::info, line); });
  smsp::limit_jobs(command.jobs);
  const smsp::Stopwatch stopwatch;
  const int status = smsp::perform(command);
  smsp::log_activity_times();
  smsp::log_line(fmt::format("{:.3f} s in all", stopwatch.seconds()));
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    return perform_and_log(smsp::parse_command(words));
  } catch (const smsp::InputError& error) {
    complain(error.what());
    // This looks at the raw arguments, since the error may be that they could not be parsed.
    if (std::ranges::count(words, "--json") > 0) std::fputs(smsp::to_json(error).c_str(), stdout);
    return smsp::kBadInput;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
    return smsp::kOwnFault;
  } catch (const std::exception& error) {
    complain(std::string("this is a fault in smsp, not in the input; please report it with the command: ") +
             error.what());
    return smsp::kOwnFault;
  }
}
