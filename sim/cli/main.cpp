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

namespace {

void complain(const std::string& message) {
  spdlog::logger log("smsp", std::make_shared<spdlog::sinks::stderr_color_sink_st>());
  log.set_pattern("%n: %^%l%$: %v");
  const std::string shown = smsp::printable_lines(message);
  log.log(spdlog::level::err, spdlog::string_view_t(shown));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    return smsp::perform(smsp::parse_command(words));
  } catch (const smsp::InputError& error) {
    complain(error.what());
    // The words are asked and not the command, since they may be what could not be parsed.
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
