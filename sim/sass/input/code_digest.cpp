#include "sass/input/code_digest.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "sass/input/scanner.hpp"

namespace smsp {
namespace {

/// The second word of an instruction stands on a line of its own, and has the control bits from here up.
constexpr int kFirstControlBit = 41;

}  // namespace

void CodeDigest::add_name(std::string_view name) {
  auto found = numbers_.find(name);
  if (found == numbers_.end()) found = numbers_.emplace(name, numbers_.size()).first;
  boost::hash_combine(hash_, found->second);
}

void CodeDigest::add(std::string_view line) {
  line = trimmed(line.substr(0, line.find("//")));
  if (line.ends_with(':')) return add_name(line.substr(0, line.size() - 1));
  if (line.starts_with('.')) return;
  if (line.starts_with("/* 0x") && line.ends_with(" */")) {
    const std::string_view word = line.substr(0, line.size() - 3).substr(3);
    return boost::hash_combine(hash_, parse_unsigned(word).value_or(0) >> kFirstControlBit);
  }
  const auto take_through = [&](std::string_view end) {
    const std::string_view taken = line.substr(0, line.find(end));
    line.remove_prefix(std::min(taken.size() + end.size(), line.size()));
    return taken;
  };
  while (!line.empty()) {
    if (line.starts_with("/*")) {
      take_through("*/");
    } else if (line.starts_with('(')) {
      add_name(take_through(")").substr(1));
    } else if (line.starts_with("c[0x") && !line.starts_with("c[0x0]")) {
      boost::hash_combine(hash_, take_through("]"));
      take_through("]");
    } else {
      if (line.front() != ' ' && line.front() != '\t') boost::hash_combine(hash_, line.front());
      line.remove_prefix(1);
    }
  }
}

}  // namespace smsp
