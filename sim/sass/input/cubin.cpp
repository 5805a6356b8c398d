#include "sass/input/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace smsp {
namespace {

constexpr unsigned kKernelFlag = 0x10;  // STO_CUDA_ENTRY, in a symbol's st_other

/// The records in a range of the file, or none if the file ends before it does.
template <class Record>
std::vector<Record> records_at(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t bytes) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error || offset > size || bytes > size - offset) return {};
  std::vector<Record> records(bytes / sizeof(Record));
  std::ifstream(path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(records.data()), static_cast<std::streamsize>(records.size() * sizeof(Record)));
  return records;
}

}  // namespace

bool is_cubin(const std::filesystem::path& path) {
  const auto header = records_at<Elf64_Ehdr>(path, 0, sizeof(Elf64_Ehdr));
  return !header.empty() && header[0].e_ident[EI_MAG1] == ELFMAG1 && header[0].e_machine == EM_CUDA;
}

std::vector<CubinFunction> functions_in_cubin(const std::filesystem::path& path) {
  const auto header = records_at<Elf64_Ehdr>(path, 0, sizeof(Elf64_Ehdr));
  if (header.empty() || header[0].e_ident[EI_CLASS] != ELFCLASS64) return {};
  const auto sections = records_at<Elf64_Shdr>(path, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return {};
  const auto symbols = records_at<Elf64_Sym>(path, table->sh_offset, table->sh_size);
  auto names = records_at<char>(path, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names.push_back('\0');

  std::vector<CubinFunction> functions;
  std::set<Elf64_Section> taken = {SHN_UNDEF};
  // A kernel's own subroutines have symbols too, in its section, so the kernels claim their sections first.
  for (const bool kernels : {true, false}) {
    for (std::size_t index = 0; index < symbols.size(); ++index) {
      const Elf64_Sym& symbol = symbols[index];
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_value != 0 || symbol.st_name >= names.size()) continue;
      if (((symbol.st_other & kKernelFlag) != 0) == kernels && taken.insert(symbol.st_shndx).second) {
        functions.push_back({&names[symbol.st_name], index, kernels});
      }
    }
  }
  return functions;
}

}  // namespace smsp
