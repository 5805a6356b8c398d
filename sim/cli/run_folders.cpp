#include "cli/run_folders.hpp"

#include <unistd.h>

#include <map>
#include <string>

#include "support/cache_folder.hpp"

namespace smsp {

std::optional<std::filesystem::path> new_run_folder() {
  namespace fs = std::filesystem;
  constexpr std::size_t kMostRuns = 5;
  const std::optional<fs::path> cache = cache_folder("runs");
  if (!cache) return std::nullopt;
  const fs::path& runs = *cache;
  std::error_code error;
  fs::create_directories(runs, error);
  fs::permissions(runs, fs::perms::owner_all, error);  // a capture holds the program's code
  if (error || access(runs.c_str(), W_OK) != 0) return std::nullopt;

  // A run that goes on has no capture yet, and stays.
  std::multimap<fs::file_time_type, fs::path> finished;
  for (const fs::directory_entry& run : fs::directory_iterator(runs, error)) {
    const fs::file_time_type time = fs::last_write_time(run.path() / "capture.json", error);
    if (!error) finished.emplace(time, run.path());
  }
  for (; finished.size() >= kMostRuns; finished.erase(finished.begin()))
    fs::remove_all(finished.begin()->second, error);
  fs::path folder = runs / std::to_string(getpid());
  fs::remove_all(folder, error);
  return folder;
}

}  // namespace smsp
