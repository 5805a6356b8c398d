// The command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "program/record/recording.hpp"
#include "smsp/request.hpp"
#include "study/options/request.hpp"

namespace smsp {

struct Command {
  enum class Verb : std::uint8_t { inform, simulate, sweep, compare, capture, run, validate, gpus };

  Verb verb = Verb::inform;
  std::string information;  ///< the help or the version

  Request request;                     ///< for a sweep, `settings` hold lists
  Request second;                      ///< compare: the other side
  std::optional<double> max_slowdown;  ///< compare
  bool each_kernel = false;            ///< compare
  std::string folder = "validation";   ///< validate
  std::vector<int> warps;              ///< sweep
  std::size_t swept_file = 0;          ///< the file whose warps are swept
  LaunchLists launches;                ///< sweep
  record::Recording recording;         ///< capture and run

  bool run = false;                    ///< simulate: take the launches from the FILE's main
  std::vector<std::string> arguments;  ///< for that main

  std::optional<std::size_t> jobs;
  bool verbose = false;
  bool json = false;
  bool timeline = false;
  std::optional<Window> window;
  std::optional<std::string> html, perfetto, csv, svg, markdown;
};

/// `words` follow the program's name. Throws InputError.
Command parse_command(const std::vector<std::string>& words);

}  // namespace smsp
