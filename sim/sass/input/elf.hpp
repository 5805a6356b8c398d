// The sections and symbols of a cubin, which is a 64-bit ELF file. The recorders compile this too, and they may bring
// no library into the program that they record.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace smsp::elf {

/// All that is here throws this for a file that is cut short or contradicts itself.
class Damaged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t count);

template <class Value>
Value value_at(std::string_view bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, part_of(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

/// Whether a file that starts with these bytes holds code for a GPU. It needs those of an Elf64_Ehdr.
bool starts_cubin(std::string_view bytes);

/// Whether the symbol is a function that the host can launch.
bool is_kernel(const Elf64_Sym& symbol);

class File {
 public:
  /// `image` must outlive this.
  explicit File(std::string_view image);

  [[nodiscard]] std::string_view content_of(const Elf64_Shdr& section) const {
    return part_of(image_, section.sh_offset, section.sh_size);
  }
  [[nodiscard]] std::string name_of(const Elf64_Shdr& section) const { return text(section_names_, section.sh_name); }
  [[nodiscard]] std::string name_of(const Elf64_Sym& symbol) const { return text(symbol_names_, symbol.st_name); }

  Elf64_Word flags = 0;
  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;

 private:
  [[nodiscard]] std::string text(std::size_t table, std::size_t offset) const;

  std::string_view image_;
  std::size_t section_names_ = 0;
  std::size_t symbol_names_ = 0;
};

}  // namespace smsp::elf
