#include "study/running/histories.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace smsp {

void Recent::note(std::size_t work) {
  std::erase(works, work);
  works.push_back(work);
  if (works.size() > kMost) works.erase(works.begin());
}

std::span<const std::size_t> Histories::flushing_end(std::span<const std::size_t> works) const {
  double bytes = 0;
  for (std::size_t count = 1; count <= works.size(); ++count) {
    if (const auto found = bytes_.find(identity(works[works.size() - count]).kind); found != bytes_.end())
      bytes += found->second;
    if (bytes >= flushing_bytes_) return works.last(count);
  }
  return {};
}

std::string Histories::name_by_kinds(std::size_t work, std::span<const std::size_t> before) const {
  const std::vector<std::uint64_t>& own = identity(work).pointers;
  std::string name = identity(work).kind;
  for (const std::size_t earlier : before) {
    name += ' ' + identity(earlier).kind;
    for (const std::uint64_t pointer : identity(earlier).pointers)
      name += fmt::format(",{}", std::ranges::find(own, pointer) - own.begin());
  }
  return name;
}

std::string Histories::name_by_works(std::size_t work) const {
  constexpr std::ptrdiff_t kLongestHistory = 4;
  std::string name = identity(work).hash;
  const auto latest = latest_.works.rbegin();
  for (auto earlier = latest; earlier != latest_.works.rend() && earlier - latest < kLongestHistory; ++earlier) {
    name += identity(*earlier).hash;
    if (*earlier == work) return name;
  }
  return works_[work].has_run ? name + " and itself long ago" : name;
}

std::string Histories::next(std::size_t work) {
  const std::span<const std::size_t> before = flushing_end(latest_.works);
  std::string name = before.empty() ? name_by_works(work) : name_by_kinds(work, before);
  latest_.note(work);
  works_[work].has_run = true;
  return name;
}

}  // namespace smsp
