// Architecture files that users copied from a release. Each file of released/ holds all that one release shipped,
// without their comments, and never changes.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "arch/load.hpp"
#include "catch.hpp"

namespace smsp {
namespace {

using Release = std::map<std::string, std::string>;

/// The text of each file, by its name without the extension.
Release release_in(const std::filesystem::path& path) {
  const std::string start = "--- # ";
  Release files;
  std::ifstream stream(path);
  std::string name;
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(start)) {
      name = std::filesystem::path(line.substr(start.size())).stem().string();
    } else {
      files[name] += line + '\n';
    }
  }
  return files;
}

template <class Visit>
void for_each_released_file(Visit visit) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SMSP_SOURCE_DIR "/tests/arch/released")) {
    const Release release = release_in(entry.path());
    for (const auto& file : release) {
      INFO(entry.path().stem().string() << ": " << file.first);
      visit(release, file.first);
      ++files;
    }
  }
  CHECK(files >= 28);
}

/// The file with the parents that it had then, so that it inherits nothing of today's.
Arch as_full_copy(const Release& release, const std::string& name) {
  const auto folder = std::filesystem::temp_directory_path() / fmt::format("smsp-released-{}", getpid());
  std::filesystem::create_directories(folder);
  for (auto [each, text] : release) {
    if (const std::size_t at = text.find("inherits: "); at != std::string::npos)
      text.insert(text.find('\n', at), ".yaml");
    std::ofstream(folder / (each + ".yaml")) << text;
  }
  Arch arch = load_arch((folder / (name + ".yaml")).string());
  std::filesystem::remove_all(folder);
  return arch;
}

TEST_CASE("Every file of every release opens, on today's parents and on its own") {
  for_each_released_file([](const Release& release, const std::string& name) {
    const Arch inheriting = parse_arch(release.at(name), "mine.yaml");
    const Arch full = as_full_copy(release, name);
    CHECK(inheriting.name == name);
    CHECK(full.name == name);
    CHECK(inheriting.sms == full.sms);
    for (const char* opcode : {"FFMA", "DFMA", "LDG", "MUFU"}) {
      CHECK(inheriting.class_of({.opcode = opcode}) != nullptr);
      CHECK(full.class_of({.opcode = opcode}) != nullptr);
    }
  });
}

TEST_CASE("A file may repeat all that a released file said of a GPU, on top of today's file of that GPU") {
  for_each_released_file([](const Release& release, const std::string& name) {
    std::string text = release.at(name);
    if (const std::size_t at = text.find("inherits: "); at != std::string::npos)
      text.erase(at, text.find('\n', at) - at);
    CHECK_NOTHROW(parse_arch(fmt::format("inherits: {}\n{}", name, text), "mine.yaml"));
  });
}

TEST_CASE("A full copy gets the H100's values for the keys that came after it") {
  const Arch h100 = load_arch("h100");
  const Arch first = as_full_copy(release_in(SMSP_SOURCE_DIR "/tests/arch/released/e82cbd0.yaml"), "h100");
  CHECK(first.chip.drift_competing == h100.chip.drift_competing);
  CHECK(first.chip.launch_nanoseconds == h100.chip.launch_nanoseconds);
  CHECK(first.memory.l1.candidates == h100.memory.l1.candidates);
  CHECK(first.host.call == h100.host.call);
  CHECK(first.range.known_path == h100.range.known_path);
}

}  // namespace
}  // namespace smsp
