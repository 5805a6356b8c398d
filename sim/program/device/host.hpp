// The program's side of a context.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smsp::device {

struct Call;

/// Launches of one kind do the same, but for where their arrays lie.
struct LaunchKind {
  std::string name;
  std::vector<std::uint64_t> pointers;  ///< to the launch's own arrays
};

class Host {
 public:
  virtual ~Host() = default;

  /// The program's own memory.
  virtual void read(std::uint64_t address, std::span<std::byte> to) = 0;
  virtual void write(std::uint64_t address, std::span<const std::byte> from) = 0;

  /// What a kernel prints, for the program's standard output or its standard error.
  virtual void print(std::string_view text, bool is_error) = 0;
  /// A sentence for the user.
  virtual void tell(const std::string& sentence) = 0;
  /// Of the launch that is being computed. Any thread may call it, one at a time.
  virtual void progress(std::uint64_t done, std::uint64_t blocks) = 0;

  /// Data for timing is kept in files. `keep` returns the file's name.
  virtual bool has_room_for(std::uint64_t bytes) = 0;
  virtual std::string keep(std::string_view bytes) = 0;

  /// As its timing sees the launch with no data.
  virtual LaunchKind kind_of(const Call& call) = 0;
};

}  // namespace smsp::device
