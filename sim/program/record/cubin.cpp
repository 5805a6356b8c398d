#include "program/record/cubin.hpp"

#include <elf.h>

#include <cstring>
#include <stdexcept>

namespace smsp::record {
namespace {

/// The records of a .nv.info section that matter here, under the names that nvdisasm prints after EIATTR_.
enum Attribute : std::uint8_t {
  max_threads = 0x05,
  param_cbank = 0x0a,
  reqntid = 0x10,
  min_stack_size = 0x12,
  kparam_info = 0x17,
  regcount = 0x2f,
  cta_per_cluster = 0x3d,
  kparam_info_v2 = 0x45,
};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset) throw std::runtime_error("the cubin is cut short");
  return bytes.substr(offset, count);
}

template <class Value>
Value value_at(std::string_view bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, part_of(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

class ElfFile {
 public:
  explicit ElfFile(std::string_view image) : image_(image) {
    if (!image.starts_with(ELFMAG)) throw std::runtime_error("the cubin is not an ELF file");
    const auto header = value_at<Elf64_Ehdr>(image, 0);
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
      sections.push_back(value_at<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr)));
    }
    flags = header.e_flags;
    section_names_ = header.e_shstrndx;
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type != SHT_SYMTAB) continue;
      symbol_names_ = section.sh_link;
      for (std::uint64_t offset = 0; offset < section.sh_size; offset += sizeof(Elf64_Sym)) {
        symbols.push_back(value_at<Elf64_Sym>(content_of(section), offset));
      }
    }
  }

  [[nodiscard]] std::string_view content_of(const Elf64_Shdr& section) const {
    return part_of(image_, section.sh_offset, section.sh_size);
  }
  [[nodiscard]] std::string name_of(const Elf64_Shdr& section) const { return text(section_names_, section.sh_name); }
  [[nodiscard]] std::string name_of(const Elf64_Sym& symbol) const { return text(symbol_names_, symbol.st_name); }

  Elf64_Word flags = 0;
  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;

 private:
  [[nodiscard]] std::string text(std::size_t table, std::size_t offset) const {
    if (table >= sections.size()) throw std::runtime_error("the cubin has no table of names");
    const std::string_view names = content_of(sections[table]);
    return std::string(part_of(names, offset, names.find('\0', offset) - offset));
  }

  std::string_view image_;
  std::size_t section_names_ = 0;
  std::size_t symbol_names_ = 0;
};

/// A record is a format, an attribute, and two bytes that are either the value or the size of what follows.
template <class Visit>
void for_each_attribute(std::string_view info, Visit visit) {
  constexpr std::uint8_t kSizedFormat = 4;
  for (std::size_t offset = 0; offset < info.size();) {
    const bool sized = value_at<std::uint8_t>(info, offset) == kSizedFormat;
    const std::size_t size = sized ? value_at<std::uint16_t>(info, offset + 2) : 0;
    visit(value_at<std::uint8_t>(info, offset + 1),
          sized ? part_of(info, offset + 4, size) : part_of(info, offset + 2, 2));
    offset += 4 + size;
  }
}

void read_kernel_info(std::string_view info, CubinKernel& kernel) {
  using Sizes = std::array<std::uint32_t, 3>;
  for_each_attribute(info, [&](std::uint8_t attribute, std::string_view value) {
    if (attribute == kparam_info || attribute == kparam_info_v2) {
      const std::size_t ordinal = value_at<std::uint16_t>(value, 4);
      const auto flags = value_at<std::uint32_t>(value, 8);
      kernel.parameters.resize(std::max(kernel.parameters.size(), ordinal + 1));
      kernel.parameters[ordinal] = {value_at<std::uint16_t>(value, 6),
                                    attribute == kparam_info ? flags >> 18 : flags & 0xffff};
    } else if (attribute == max_threads || attribute == reqntid) {
      const auto sizes = value_at<Sizes>(value, 0);
      kernel.most_threads = static_cast<int>(sizes[0] * sizes[1] * sizes[2]);
    } else if (attribute == cta_per_cluster) {
      kernel.cluster = value_at<Sizes>(value, 0);
    } else if (attribute == param_cbank) {
      kernel.parameter_base = value_at<std::uint16_t>(value, 4);
    }
  });
}

/// The file's own .nv.info names each function by its symbol.
void read_file_info(const ElfFile& elf, std::string_view info, Cubin& cubin) {
  for_each_attribute(info, [&](std::uint8_t attribute, std::string_view value) {
    if (attribute != regcount && attribute != min_stack_size) return;
    const auto symbol = value_at<std::uint32_t>(value, 0);
    if (symbol >= elf.symbols.size()) throw std::runtime_error("the cubin names a symbol that it lacks");
    const auto kernel = cubin.kernels.find(elf.name_of(elf.symbols[symbol]));
    if (kernel == cubin.kernels.end()) return;
    (attribute == regcount ? kernel->second.registers : kernel->second.local_bytes) = value_at<std::int32_t>(value, 4);
  });
}

void read_symbols(const ElfFile& elf, Cubin& cubin) {
  constexpr unsigned char kEntryFlag = 0x10;
  for (const Elf64_Sym& symbol : elf.symbols) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= elf.sections.size()) continue;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & kEntryFlag) != 0) {
      cubin.kernels.try_emplace(elf.name_of(symbol));
    } else if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT) {
      const Elf64_Shdr& section = elf.sections[symbol.st_shndx];
      const std::string home = elf.name_of(section);
      const bool constant = home == ".nv.constant" + std::to_string(kUserBank);
      if (!constant && !home.starts_with(".nv.global")) continue;
      CubinVariable& variable = cubin.variables[elf.name_of(symbol)] = {{symbol.st_value, symbol.st_size}, constant};
      if (section.sh_type == SHT_NOBITS) continue;
      part_of(elf.content_of(section), symbol.st_value, symbol.st_size);
      variable.initializer = section.sh_offset + symbol.st_value;
    }
  }
}

}  // namespace

Cubin read_cubin(std::string_view image) {
  const ElfFile elf(image);
  // CUDA 12 keeps this figure among the header's flags, and CUDA 13 in a note.
  constexpr std::size_t kPtxCapabilityInNote = 26;
  Cubin cubin{.ptx_capability = static_cast<int>(elf.flags >> 16 & 0xff)};
  read_symbols(elf, cubin);
  for (const Elf64_Shdr& section : elf.sections) {
    const std::string name = elf.name_of(section);
    const auto kernel_after = [&](std::string_view prefix) -> CubinKernel* {
      const auto found =
          name.starts_with(prefix) ? cubin.kernels.find(name.substr(prefix.size())) : cubin.kernels.end();
      return found == cubin.kernels.end() ? nullptr : &found->second;
    };
    if (name.starts_with(".note.nv.cu"))
      cubin.ptx_capability = value_at<std::uint16_t>(elf.content_of(section), kPtxCapabilityInNote);
    if (name == ".nv.info") read_file_info(elf, elf.content_of(section), cubin);
    if (CubinKernel* kernel = kernel_after(".nv.info.")) read_kernel_info(elf.content_of(section), *kernel);
    if (CubinKernel* kernel = kernel_after(".nv.shared.")) kernel->shared_bytes = static_cast<int>(section.sh_size);
  }
  return cubin;
}

}  // namespace smsp::record
