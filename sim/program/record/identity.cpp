#include "program/record/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include "program/record/buffers.hpp"
#include "program/record/file_names.hpp"

namespace smsp::record {
namespace {

/// All that an operation is, as text, with its pointers kept apart.
class Description {
 public:
  explicit Description(std::string start) : text_(std::move(start)) {}

  template <class... Values>
  void add(const Values&... values) {
    (fmt::format_to(std::back_inserter(text_), "{},", values), ...);
  }

  /// What stands for it is which of the operation's arrays it is, and its alignment.
  void add_pointer(std::uint64_t pointer) {
    constexpr std::uint64_t kAlignment = 512;
    if (std::ranges::count(pointers_, pointer) == 0) pointers_.push_back(pointer);
    add(std::ranges::find(pointers_, pointer) - pointers_.begin(), pointer % kAlignment);
  }

  void add_buffers(const std::vector<Buffer>& buffers) {
    for (const Buffer& buffer : buffers) {
      add_pointer(buffer.address);
      add(buffer.bytes.value_or(0));
    }
  }

  void add_content(const std::string& hash) {
    add("content");
    contents_ += hash;
  }

  [[nodiscard]] const std::vector<std::uint64_t>& pointers() const { return pointers_; }

  [[nodiscard]] Identity identity() const {
    const std::string outline = hash_of(text_);
    const std::string kind = hash_of(outline + contents_);
    return {hash_of(fmt::format("{} {}", kind, fmt::join(pointers_, " "))), kind, outline, pointers_};
  }

 private:
  std::string text_;
  std::string contents_;
  std::vector<std::uint64_t> pointers_;
};

void add_shape(const Launch& launch, Description& description) {
  for (const Dim3& size : {launch.grid.value_or(Dim3{0}), launch.block, launch.cluster.value_or(Dim3{0})})
    description.add(size.x, size.y, size.z);
  description.add(launch.shared_bytes.value_or(-1), launch.registers.value_or(-1), launch.cooperative,
                  launch.carveout_percent.value_or(-1));
  for (const auto& [object, texels] : launch.textures) {
    description.add(object, texels.address, texels.extent[0], texels.extent[1], texels.extent[2], texels.pitch,
                    texels.texel_bytes, texels.normalised);
  }
}

void add_parameters(const KernelWork& work, const ParameterBits& read, Description& description) {
  std::string parameters = *work.launch.arguments.front().content;
  for (std::size_t byte = 0; byte < parameters.size(); ++byte)
    parameters[byte] = static_cast<char>(parameters[byte] & read[byte]);
  const std::vector<Buffer>& buffers = work.launch.buffers;
  std::uint64_t word = 0;
  for (std::size_t offset = 0; offset + sizeof word <= parameters.size(); offset += sizeof word) {
    std::memcpy(&word, &parameters[offset], sizeof word);
    if (word == 0) continue;
    const auto buffer = std::ranges::find_if(buffers, [&](const Buffer& each) { return holds(each, word); });
    if (buffer == buffers.end() || buffer->on_host) continue;
    description.add(offset);
    description.add_pointer(word);
    parameters.replace(offset, sizeof word, sizeof word, '\0');
  }
  description.add(hash_of(parameters), hash_of(read));
}

}  // namespace

std::string Identities::hash_of_content(const Content& content) {
  constexpr std::size_t kLeastWorthKeeping = 1024;
  if (content->size() < kLeastWorthKeeping) return hash_of(*content);
  const auto [known, is_new] = hashes_.try_emplace(content);
  if (is_new) known->second = hash_of(*content);
  return known->second;
}

Identity Identities::with_parameters(const KernelWork& work, const ParameterBits& read) {
  const Launch& launch = work.launch;
  Description description(arch_hash_);
  description.add(work.kernel->code_name, launch.data.trips.size(), launch.data.share_taken.size(),
                  launch.data.access.size(),
                  std::ranges::any_of(launch.buffers, [](const Buffer& buffer) { return buffer.content != nullptr; }));
  add_shape(launch, description);
  add_parameters(work, read, description);
  for (const ConstantWrite& write : launch.constants)
    description.add(write.bank, write.offset, hash_of_content(write.content));
  const std::vector<std::uint64_t>& pointers = description.pointers();
  for (const Buffer& buffer : launch.buffers) {
    const bool has_content = buffer.content && !buffer.content->empty();
    const bool is_pointed_to = std::ranges::any_of(pointers, [&](std::uint64_t each) { return holds(buffer, each); });
    if (has_content) description.add_content(hash_of_content(buffer.content));
    if (buffer.on_host || (has_content && !is_pointed_to)) description.add(buffer.address, buffer.on_host);
    for (std::size_t index = 0; has_content && index < pointers.size(); ++index) {
      if (holds(buffer, pointers[index])) description.add(index, pointers[index] - buffer.address);
    }
  }
  return description.identity();
}

/// Tries the words that have changed since the last new kind of launch, but for pointers. Trying is dear, so it soon
/// gives up on a word that matters.
void Identities::drop_counters(const KernelWork& work, Launches& known, ParameterBits& read) const {
  constexpr int kMostRefusals = 2;
  constexpr std::size_t kMostParameterBytes = 1024;
  const Content& own = work.launch.arguments.front().content;
  const Content last = std::exchange(known.last_parameters, own);
  if (!last || last->size() != own->size() || own->size() > kMostParameterBytes) return;
  std::uint32_t word = 0;
  for (std::size_t offset = 0; offset + sizeof word <= own->size(); offset += sizeof word) {
    std::uint64_t pair = 0;
    own->copy(reinterpret_cast<char*>(&pair), sizeof pair, offset - offset % sizeof pair);
    std::memcpy(&word, &(*last)[offset], sizeof word);
    if (read[offset] == 0 || std::memcmp(&word, &(*own)[offset], sizeof word) == 0 ||
        known.refusals[offset] == kMostRefusals ||
        std::ranges::any_of(work.launch.buffers, [&](const Buffer& buffer) { return holds(buffer, pair); })) {
      continue;
    }
    if (is_indifferent_to(*work.kernel, work.launch, arch_, offset, word)) {
      read.replace(offset, sizeof word, {kLowestBits, 0, 0, 0});
    } else {
      ++known.refusals[offset];
    }
  }
}

/// A launch that agrees with an earlier one in all that the earlier one read takes the same way, and reads no more.
Identity Identities::of_launch(const KernelWork& work) {
  constexpr std::size_t kMostTried = 16;
  Launches& known = launches_[work.kernel];
  for (const ParameterBits& read : known.latest_reads) {
    if (read.size() != work.launch.arguments.front().content->size()) continue;
    if (Identity identity = with_parameters(work, read); kinds_.contains(identity.kind)) return identity;
  }
  ParameterBits read = read_parameters(*work.kernel, work.launch, arch_);
  if (work.kernel->code) drop_counters(work, known, read);
  std::erase(known.latest_reads, read);
  known.latest_reads.push_front(read);
  if (known.latest_reads.size() > kMostTried) known.latest_reads.pop_back();
  Identity identity = with_parameters(work, read);
  kinds_.insert(identity.kind);
  return identity;
}

Identity Identities::of(const Work& work) {
  if (const auto* launch = std::get_if<KernelWork>(&work)) return of_launch(*launch);
  Description description(arch_hash_);
  if (const auto* call = std::get_if<LibraryCall>(&work)) {
    description.add(call->name, call->shape, call->estimated_microseconds.value_or(0));
    description.add_buffers(call->buffers);
    for (const Buffer& buffer : call->buffers) description.add(buffer.address == call->result);
  } else {
    const auto& transfer = std::get<MemoryTransfer>(work);
    description.add(transfer.bytes, transfer.from ? static_cast<int>(*transfer.from) : -1,
                    static_cast<int>(transfer.to));
    description.add_buffers(transfer.buffers);
  }
  return description.identity();
}

}  // namespace smsp::record
