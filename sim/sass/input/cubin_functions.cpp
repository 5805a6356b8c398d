#include "sass/input/cubin_functions.hpp"

#include <fstream>
#include <set>

#include "sass/input/elf.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/whole_file.hpp"

namespace smsp {

bool is_cubin(const std::filesystem::path& path) {
  std::string header(sizeof(Elf64_Ehdr), '\0');
  return std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header)) && elf::starts_cubin(header);
}

std::vector<CubinFunction> functions_in_cubin(const std::filesystem::path& path) try {
  if (!is_cubin(path)) return {};
  const std::string image = read_whole_file(path, limits::kFileBytes);
  const elf::File file(image);
  std::vector<CubinFunction> functions;
  std::set<Elf64_Section> taken = {SHN_UNDEF};
  // A kernel's own subroutines have symbols too, in its section, so the kernels claim their sections first.
  for (const bool kernels : {true, false}) {
    for (std::size_t index = 0; index < file.symbols.size(); ++index) {
      const Elf64_Sym& symbol = file.symbols[index];
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_value != 0) continue;
      if (elf::is_kernel(symbol) == kernels && taken.insert(symbol.st_shndx).second) {
        functions.push_back({file.name_of(symbol), index, kernels});
      }
    }
  }
  return functions;
} catch (const elf::Damaged&) {
  return {};
}

}  // namespace smsp
