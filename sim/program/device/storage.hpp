// The memory of this process that stands for the device's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>

#include "program/device/digest.hpp"

namespace smsp::device {

/// Bytes that start as zeros. A page of a large one takes memory only once it is written.
class Storage {
 public:
  /// Throws InputError when the machine has no room.
  explicit Storage(std::uint64_t bytes);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// These two leave alone the pages that they would not change.
  void write(std::uint64_t offset, std::span<const std::byte> from);
  void fill(std::uint64_t offset, std::uint64_t count, std::byte value);

 private:
  friend class Store;

  std::span<std::byte> bytes_;
  std::optional<Digest> digest_;
};

/// Counts the storages that are alive, and finds them by their content. It must outlive them.
class Store {
 public:
  std::shared_ptr<Storage> make(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// Says what a storage holds now, or with no digest that it is about to change.
  void label(const std::shared_ptr<Storage>& storage, std::optional<Digest> digest);
  /// Null if none that is alive holds that content.
  [[nodiscard]] std::shared_ptr<Storage> find(Digest digest) const;

 private:
  void remove_label(Storage& storage);

  std::uint64_t bytes_ = 0;
  std::unordered_map<Digest, std::weak_ptr<Storage>> labelled_;
};

}  // namespace smsp::device
