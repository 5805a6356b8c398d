#include "program/record/cache.hpp"

#include <chrono>

#include "catch.hpp"
#include "cli/shell.hpp"

TEST_CASE("The cache makes a value once, and again if its entry is damaged, gone or the oldest of too many") {
  namespace fs = std::filesystem;
  const Shell shell;
  const smsp::record::DiskCache cache(shell.path("cache"), 25000);
  int made = 0;
  const auto fetch = [&](const char* first, const char* second) {
    const std::string value = cache.fetch({first, second}, [&] { return ++made, std::string(10000, *first); });
    CHECK(value == std::string(10000, *first));
    for (const fs::path& entry : fs::directory_iterator(shell.path("cache")))
      fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::seconds(1));
    return made;
  };
  CHECK(fetch("a", "bc") == 1);
  CHECK(fetch("a", "bc") == 1);
  CHECK(fs::status(shell.path("cache")).permissions() == fs::perms::owner_all);
  shell.run("truncate --size=-1 cache/*");
  CHECK(fetch("a", "bc") == 2);
  CHECK(fetch("ab", "c") == 3);
  CHECK(fetch("a", "bc") == 3);
  CHECK(fetch("x", "y") == 4);
  CHECK(fetch("a", "bc") == 4);
  CHECK(fetch("ab", "c") == 5);
  fs::remove_all(shell.path("cache"));
  CHECK(fetch("ab", "c") == 6);
}

TEST_CASE("A cache that cannot be written still gives the value") {
  const Shell shell;
  shell.write("file", "");
  CHECK(smsp::record::DiskCache(shell.path("file/cache"), 100).fetch({"key"}, [] { return "value"; }) == "value");
}
