#include "sass/input/elf.hpp"

#include <algorithm>

namespace smsp::elf {

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset) throw Damaged("the cubin is cut short");
  return bytes.substr(offset, count);
}

bool starts_cubin(std::string_view bytes) {
  return bytes.size() >= sizeof(Elf64_Ehdr) && bytes.starts_with(ELFMAG) &&
         value_at<Elf64_Ehdr>(bytes, 0).e_machine == EM_CUDA;
}

bool is_kernel(const Elf64_Sym& symbol) {
  constexpr unsigned kEntryFlag = 0x10;  // STO_CUDA_ENTRY
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & kEntryFlag) != 0;
}

File::File(std::string_view image) : image_(image) {
  if (!image.starts_with(ELFMAG)) throw Damaged("the cubin is not an ELF file");
  const auto header = value_at<Elf64_Ehdr>(image, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) throw Damaged("the cubin is not a 64-bit ELF file");
  flags = header.e_flags;
  section_names_ = header.e_shstrndx;
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    sections.push_back(value_at<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr)));
  }
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end()) return;
  symbol_names_ = table->sh_link;
  for (std::uint64_t offset = 0; offset < table->sh_size; offset += sizeof(Elf64_Sym)) {
    symbols.push_back(value_at<Elf64_Sym>(content_of(*table), offset));
  }
}

std::string File::text(std::size_t table, std::size_t offset) const {
  if (table >= sections.size()) throw Damaged("the cubin has no table of names");
  const std::string_view names = content_of(sections[table]);
  return std::string(part_of(names, offset, names.find('\0', offset) - offset));
}

}  // namespace smsp::elf
