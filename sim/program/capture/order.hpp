// Merges a capture's lists into one, and turns streams and ids into places in it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "program/capture/entries.hpp"
#include "program/capture/field.hpp"

namespace smsp {

/// `keys`, and those that give any entry its place.
std::vector<std::string> with_keys_of_order(std::vector<std::string> keys);

class EntryOrder {
 public:
  /// Call it for all launches first. Throws InputError, after which the entry has the place that its list gives it.
  void add(const Field& field, Entry::Kind kind, std::size_t index, std::size_t device);

  [[nodiscard]] std::vector<Entry> entries() const;

 private:
  struct Written {
    Entry entry;
    std::uint64_t rank = 0;
    std::optional<std::uint64_t> id;
    std::size_t device = 0;
    std::vector<std::uint64_t> waits;
    std::vector<std::uint64_t> host_waits;
  };

  std::vector<Written> written_;
};

}  // namespace smsp
