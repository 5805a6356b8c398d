#include "stand_in/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "stand_in/host.hpp"

namespace smsp::record {

void map_shared_memory() {
  using ::smsp::device::kFirstSharedAddress;
  using ::smsp::device::kSharedBytes;
  static bool is_mapped = false;
  if (is_mapped) return;
  const int file = open(ask("shared_file").get<std::string>().c_str(), O_RDWR | O_CLOEXEC);
  void* start = pointer_to(kFirstSharedAddress);
  if (file < 0 || mmap(start, kSharedBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, file, 0) != start)
    throw std::system_error(errno, std::generic_category(), "managed and pinned memory cannot be mapped");
  close(file);
  madvise(start, kSharedBytes, MADV_DONTDUMP);
  is_mapped = true;
}

char* allocate_memory(std::uint64_t bytes, MemoryKind kind) {
  if (kind != MemoryKind::device) map_shared_memory();
  return pointer_to(ask("allocate", {{"bytes", bytes}, {"kind", kind}}));
}

std::optional<MemoryKind> kind_of(const void* pointer) {
  const nlohmann::json kind = ask("kind", address_of(pointer));
  return kind.is_null() ? std::nullopt : std::optional(kind.get<MemoryKind>());
}

}  // namespace smsp::record
