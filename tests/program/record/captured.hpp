// Runs smsp capture from a shell, and reads what it wrote.
#pragma once

#include <iostream>
#include <nlohmann/json.hpp>

#include "catch.hpp"
#include "cli/shell.hpp"

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// CTest and scripts/test.sh take the line that this prints to mean that tests were skipped.
inline bool lacks_tools(const Shell& shell) {
  if (shell.run("command -v nvcc && command -v cuobjdump && command -v nvdisasm").status == 0) return false;
  std::cout << "skipped 'nvcc, cuobjdump or nvdisasm is not on the PATH'\n";
  return true;
}

template <class Value>
std::string bytes_of(std::initializer_list<Value> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Value)};
}

struct Captured {
  Captured(const Shell& in, const std::string& options, const std::string& command)
      : shell(in), reply(in.run("smsp capture -o out --force " + options + " -- " + command)) {
    UNSCOPED_INFO(reply.err);
    if (exists(shell.path("out/capture.json")))
      launches = nlohmann::json::parse(shell.read("out/capture.json"))["launches"];
  }

  /// Each launch's blocks in x.
  [[nodiscard]] std::vector<int> grids() const {
    std::vector<int> sizes;
    for (const auto& launch : launches) sizes.push_back(launch["grid"][0]);
    return sizes;
  }

  [[nodiscard]] std::string parameters(std::size_t launch) const {
    const std::string digits = launches.at(launch)["parameters"];
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2)
      bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    return bytes;
  }

  /// The buffer that the pointer at that offset of the parameters leads into.
  [[nodiscard]] nlohmann::json buffer(std::size_t launch, std::size_t offset) const {
    std::uint64_t pointer = 0;
    parameters(launch).copy(reinterpret_cast<char*>(&pointer), sizeof pointer, offset);
    for (const auto& each : launches.at(launch)["buffers"]) {
      const std::uint64_t start = std::stoull(each["address"].get<std::string>(), nullptr, 16);
      if (pointer >= start && pointer < start + each["bytes"].get<std::uint64_t>()) return each;
    }
    FAIL("launch " << launch << " has no buffer for offset " << offset);
    return {};
  }

  [[nodiscard]] std::string content(const nlohmann::json& holder) const {
    return holder.contains("content") ? shell.read("out/" + holder["content"].get<std::string>()) : "unknown";
  }
  [[nodiscard]] std::string content(std::size_t launch, std::size_t offset) const {
    return content(buffer(launch, offset));
  }

  const Shell& shell;
  Reply reply;
  nlohmann::json launches = nlohmann::json::array();
};
