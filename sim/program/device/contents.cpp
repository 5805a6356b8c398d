#include "program/device/contents.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace smsp::device {

/// A value may hold a chain of a million launches, which recursion could not take apart.
Value::~Value() {
  thread_local std::vector<std::shared_ptr<const void>> dying;
  thread_local bool is_at_work = false;
  if (producer) dying.push_back(std::move(producer));
  if (parts) dying.push_back(std::move(parts));
  if (std::exchange(is_at_work, true)) return;
  while (!dying.empty()) {
    const std::shared_ptr<const void> last = std::move(dying.back());
    dying.pop_back();
  }
  is_at_work = false;
}

Contents::Contents(const std::shared_ptr<Value>& whole) : bytes_(whole->bytes) {
  sources_.insert({range_of(0, bytes_), Source{whole}});
}

Contents Contents::filled(std::uint64_t bytes, std::byte fill) {
  const auto value = std::make_shared<Value>();
  value->bytes = bytes;
  value->fill = fill;
  return Contents(value);
}

Contents Contents::stored(const std::shared_ptr<Storage>& storage, Store& store) {
  const auto value = std::make_shared<Value>();
  value->bytes = storage->bytes().size();
  value->digest = digest_of(storage->bytes());
  store.label(storage, value->digest);
  value->storage = store.find(*value->digest);
  return Contents(value);
}

void Contents::copy_sources(const Sources& from, const Range& range, std::uint64_t to_offset, Sources& to) {
  const std::uint64_t distance = to_offset - range.lower();
  to.erase(range_of(to_offset, bytes_in(range)));
  for (auto [source, end] = from.equal_range(range); source != end; ++source) {
    const Range part = source->first & range;
    to.insert({range_of(part.lower() + distance, bytes_in(part)),
               Source{source->second.value, source->second.shift - distance}});
  }
}

void Contents::replace_values_by_parts() const {
  for (auto source = sources_.begin(); source != sources_.end();) {
    const auto [range, from] = *source;
    if (!from.value->parts) {
      ++source;
      continue;
    }
    copy_sources(from.value->parts->sources_, range_of(range.lower() + from.shift, bytes_in(range)), range.lower(),
                 sources_);
    source = sources_.lower_bound(range_of(range.lower(), 1));
  }
}

std::vector<Contents::Piece> Contents::pieces() const {
  replace_values_by_parts();
  std::vector<Piece> pieces;
  for (const auto& [range, source] : sources_)
    pieces.push_back({range.lower(), bytes_in(range), source.value.get(), range.lower() + source.shift});
  return pieces;
}

bool Contents::is_computed() const {
  return std::ranges::none_of(pieces(), [](const Piece& piece) { return piece.value->producer != nullptr; });
}

std::optional<Digest> Contents::digest() const {
  std::vector<Digest> digests;
  for (const auto& [offset, bytes, value, offset_in_value] : pieces()) {
    if (!value->storage && !value->producer) {
      digests.push_back(digest_of_parts({bytes, static_cast<std::uint64_t>(value->fill)}));
    } else if (!value->digest) {
      return std::nullopt;
    } else {
      digests.push_back(bytes == value->bytes ? *value->digest
                                              : digest_of_parts({bytes, *value->digest, offset_in_value}));
    }
  }
  return digests.size() == 1 ? digests.front() : digest_of_parts(digests);
}

Contents Contents::slice(std::uint64_t offset, std::uint64_t bytes) const {
  replace_values_by_parts();
  Contents part;
  part.bytes_ = bytes;
  copy_sources(sources_, range_of(offset, bytes), 0, part.sources_);
  return part;
}

void Contents::assign(std::uint64_t offset, const Contents& part) {
  copy_sources(part.sources_, range_of(0, part.bytes_), offset, sources_);
}

void Contents::read(const std::function<void(std::uint64_t, std::span<const std::byte>)>& take) const {
  constexpr std::uint64_t kLongestFill = 1 << 20;
  for (const auto& [offset, bytes, value, offset_in_value] : pieces()) {
    if (value->storage) {
      take(offset, value->storage->bytes().subspan(offset_in_value, bytes));
      continue;
    }
    const std::vector<std::byte> run(std::min(bytes, kLongestFill), value->fill);
    for (std::uint64_t at = 0; at < bytes; at += run.size())
      take(offset + at, std::span(run).first(std::min<std::uint64_t>(run.size(), bytes - at)));
  }
}

std::string Contents::text() const {
  std::string all(bytes_, '\0');
  read(
      [&](std::uint64_t offset, std::span<const std::byte> run) { std::memcpy(&all[offset], run.data(), run.size()); });
  return all;
}

/// One that spans the contents, lies in its place there, and has no other user.
Value* Contents::reusable_value() const {
  for (const auto& entry : sources_) {
    const std::shared_ptr<Value>& value = entry.second.value;
    if (value->bytes != bytes_ || value->storage.use_count() != 1) continue;
    const auto is_in_place = [&](const auto& other) { return other.second.value == value && other.second.shift == 0; };
    return std::count_if(sources_.begin(), sources_.end(), is_in_place) == value.use_count() ? value.get() : nullptr;
  }
  return nullptr;
}

std::shared_ptr<Storage> Contents::flatten(Store& store) {
  const std::vector<Piece> all = pieces();
  if (const Value& first = *all.front().value; all.size() == 1 && first.storage && first.bytes == bytes_)
    return first.storage;
  const auto whole = std::make_shared<Value>();
  whole->bytes = bytes_;
  whole->digest = digest();
  const Value* base = reusable_value();
  whole->storage = base != nullptr ? base->storage : store.make(bytes_);
  for (const auto& [offset, bytes, value, offset_in_value] : all) {
    if (value == base) continue;
    if (value->storage) {
      whole->storage->write(offset, value->storage->bytes().subspan(offset_in_value, bytes));
    } else if (base != nullptr || value->fill != std::byte{0}) {
      whole->storage->fill(offset, bytes, value->fill);
    }
  }
  store.label(whole->storage, whole->digest);
  *this = Contents(whole);
  return whole->storage;
}

}  // namespace smsp::device
