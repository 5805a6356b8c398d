// A step of the build: `embed OUTPUT FILE...` writes the C++ that defines `shipped_files` for these architecture files.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

#include "arch/yaml_file.hpp"

namespace {

std::string table_of(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(stream), {});
  std::string rows;
  for (const smsp::YamlEntry& entry : smsp::read_yaml(text, path.string())) {
    std::string items;
    for (const std::string& item : entry.items) items += fmt::format("R\"yaml({})yaml\", ", item);
    rows += fmt::format("  {{R\"yaml({})yaml\", {{{}}}, {}, {}, {}}},\n", entry.key, items, entry.where.line,
                        entry.where.column, entry.is_null);
  }
  return fmt::format("{{\"{}\", {{\n{}}}}},\n", path.stem().string(), rows);
}

}  // namespace

int main(int count, char** words) try {
  std::string tables;
  for (const char* path : std::span(words, count).subspan(2)) tables += table_of(path);
  std::ofstream output(words[1]);
  output.exceptions(std::ios::failbit | std::ios::badbit);
  output << fmt::format(R"(#include "arch/shipped.hpp"

static const smsp::ShippedFile kFiles[] = {{
{}}};

std::span<const smsp::ShippedFile> smsp::shipped_files() {{ return kFiles; }}
)",
                        tables)
         << std::flush;
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
