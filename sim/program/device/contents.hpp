// What a range of device memory holds at one moment, whether or not that has been computed.
//
// A copy, a memset or a launch changes no bytes. It gives the range other pieces, and whoever holds the earlier
// contents keeps them. So a queued launch keeps its inputs, and one whose results nobody holds any more is gone.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "program/device/ranges.hpp"
#include "program/device/storage.hpp"

namespace smsp::device {

class Contents;
struct QueuedLaunch;

/// Bytes that never change. At most one of its three pointers is set; with none, every byte is `fill`.
struct Value {
  Value() = default;
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;
  ~Value();

  std::uint64_t bytes = 0;
  std::shared_ptr<Storage> storage;
  std::shared_ptr<QueuedLaunch> producer;  ///< that has yet to compute it
  std::shared_ptr<const Contents> parts;   ///< once the producer has turned out to write only some of it
  std::byte fill{};
  std::optional<Digest> digest;  ///< which may be known before the bytes are
};

class Contents {
 public:
  struct Piece {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    Value* value = nullptr;
    std::uint64_t offset_in_value = 0;
  };

  explicit Contents(const std::shared_ptr<Value>& whole);
  static Contents filled(std::uint64_t bytes, std::byte fill);
  /// Gives up `storage` for another of the store that holds the same.
  static Contents stored(const std::shared_ptr<Storage>& storage, Store& store);

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  /// In order. They are good until the contents change.
  [[nodiscard]] std::vector<Piece> pieces() const;
  [[nodiscard]] std::size_t piece_count() const { return sources_.iterative_size(); }
  [[nodiscard]] bool is_computed() const;
  [[nodiscard]] std::optional<Digest> digest() const;

  [[nodiscard]] Contents slice(std::uint64_t offset, std::uint64_t bytes) const;
  void assign(std::uint64_t offset, const Contents& part);

  // The rest is for contents that are computed.

  /// Hands over all bytes in order, in runs of any length.
  void read(const std::function<void(std::uint64_t offset, std::span<const std::byte> run)>& take) const;
  [[nodiscard]] std::string text() const;

  /// Brings the pieces together in one storage, which others may share.
  std::shared_ptr<Storage> flatten(Store& store);

 private:
  struct Source {
    std::shared_ptr<Value> value;
    std::uint64_t shift = 0;  ///< from an offset of the contents to that in the value, modulo 2^64

    bool operator==(const Source&) const = default;
  };
  using Sources = boost::icl::interval_map<std::uint64_t, Source, boost::icl::partial_enricher, std::less,
                                           boost::icl::inplace_identity, boost::icl::inplace_erasure, Range>;

  Contents() = default;
  static void copy_sources(const Sources& from, const Range& range, std::uint64_t to_offset, Sources& to);
  void replace_values_by_parts() const;
  [[nodiscard]] Value* reusable_value() const;

  std::uint64_t bytes_ = 0;
  mutable Sources sources_;
};

}  // namespace smsp::device
