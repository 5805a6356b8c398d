#include "program/record/code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <vector>

#include "arch/cards.hpp"
#include "program/record/cache.hpp"
#include "program/record/cubin.hpp"
#include "program/record/files.hpp"
#include "sass/input/elf.hpp"
#include "sass/input/process.hpp"

namespace smsp::record {
namespace {

struct Image {
  std::string name;
  std::string target;
};

/// cuobjdump lists them as in "ELF file    1: app.1.sm_90a.cubin", which takes no unpacking.
std::vector<Image> images_in(const std::filesystem::path& fat_binary, const std::string& option,
                             ScratchFolder& scratch) {
  std::vector<Image> images;
  try {
    std::ifstream list(scratch.run({"cuobjdump", option, fat_binary}));
    for (std::string line; std::getline(list, line);) {
      const std::size_t colon = line.find(": ");
      if (colon == std::string::npos) continue;
      const std::filesystem::path name = line.substr(colon + 2);
      images.push_back({name, name.stem().extension().string().erase(0, 1)});
    }
  } catch (const ToolFailure&) {
    // It fails when there is nothing of that kind.
  }
  return images;
}

/// Code for a target that ends in a runs on that target alone, and a cubin only within its generation.
bool runs_on(int capability, const std::string& target, bool is_ptx) {
  const int number = target_number(target);
  return target.ends_with('a') ? number == capability
                               : number <= capability && (is_ptx || number / 10 == capability / 10);
}

const Image* newest_for(const std::vector<Image>& images, int capability, bool is_ptx) {
  const Image* newest = nullptr;
  const auto rank = [](const Image& image) { return std::pair(target_number(image.target), image.target); };
  for (const Image& image : images) {
    if (runs_on(capability, image.target, is_ptx) && (newest == nullptr || rank(image) > rank(*newest)))
      newest = &image;
  }
  return newest;
}

[[noreturn]] void refuse_targets(const std::set<std::string>& targets, int capability, const std::string& program,
                                 int error = UnusableCode::kNotForThisGpu) {
  throw UnusableCode(
      error, fmt::format("{0}: its code is for {1}, which does not run on sm_{2}; build it with -arch=sm_{2}, or "
                         "choose its GPU with --arch",
                         program, fmt::join(targets, " and "), capability));
}

/// The target that ptxas is to make of PTX.
std::string target_for(std::string_view ptx, int capability, const std::string& program) {
  const std::size_t directive = ptx.find(".target");
  const std::size_t start = ptx.find("sm_", directive);
  if (start == ptx.npos) {
    throw UnusableCode(ptx.find(".version") == ptx.npos ? UnusableCode::kInvalidImage : UnusableCode::kInvalidPtx,
                       program + ": it loads a module that is no cubin, no fat binary and no PTX with a target");
  }
  const std::string target(ptx.substr(start, ptx.find_first_of(", \t\r\n", start) - start));
  if (!runs_on(capability, target, true)) refuse_targets({target}, capability, program, UnusableCode::kInvalidPtx);
  return target.ends_with('a') || target.ends_with('f') ? target : fmt::format("sm_{}", capability);
}

std::string output_of(std::vector<std::string> command, int error, ScratchFolder& scratch) {
  const std::filesystem::path cubin = scratch.folder() / "made.cubin";
  command.insert(command.end(), {"-o", cubin});
  try {
    scratch.run(command);
  } catch (const ToolFailure& failure) {
    throw UnusableCode(error, failure.what());
  }
  return read_file(cubin);
}

std::string unpacked(const std::filesystem::path& fat_binary, int capability, const std::string& program) {
  ScratchFolder scratch(program);
  const std::vector<Image> cubins = images_in(fat_binary, "-lelf", scratch);
  if (const Image* cubin = newest_for(cubins, capability, false)) {
    scratch.run({"cuobjdump", "-xelf", cubin->name, fat_binary});
    return read_file(scratch.folder() / cubin->name);
  }
  const std::vector<Image> texts = images_in(fat_binary, "-lptx", scratch);
  if (const Image* ptx = newest_for(texts, capability, true)) {
    scratch.run({"cuobjdump", "-xptx", ptx->name, fat_binary});
    return cubin_for(scratch.folder() / ptx->name, capability, program);
  }
  std::set<std::string> targets;
  for (const auto* images : {&cubins, &texts}) {
    for (const Image& image : *images) targets.insert(image.target);
  }
  if (!targets.empty()) refuse_targets(targets, capability, program);
  throw UnusableCode(UnusableCode::kInvalidImage,
                     program + ": cuobjdump finds no code in it; is it older than the program's nvcc?");
}

void check_cubin(std::string_view bytes, int capability, const std::string& program) try {
  const std::string target = fmt::format("sm_{}", read_cubin(bytes).capability);
  if (!runs_on(capability, target, false)) refuse_targets({target}, capability, program);
} catch (const elf::Damaged& damage) {
  throw UnusableCode(UnusableCode::kInvalidImage, fmt::format("{}: {}", program, damage.what()));
}

}  // namespace

std::string cubin_for(const std::filesystem::path& image, int capability, const std::string& program) {
  std::string bytes = read_file(image);
  if (bytes.starts_with(ELFMAG)) {
    check_cubin(bytes, capability, program);
    return bytes;
  }
  if (bytes.size() >= sizeof kFatBinaryMagic && elf::value_at<std::uint32_t>(bytes, 0) == kFatBinaryMagic)
    return code_cache().fetch({"cubin", std::to_string(capability), bytes},
                              [&] { return unpacked(image, capability, program); });
  ScratchFolder scratch(program);
  return output_of({"ptxas", "-arch=" + target_for(bytes, capability, program), scratch.write("module.ptx", bytes)},
                   UnusableCode::kInvalidPtx, scratch);
}

std::string link_for(const std::vector<std::pair<int, std::filesystem::path>>& inputs, int capability,
                     const std::string& program) {
  // nvlink knows an input by its extension.
  constexpr std::array kExtensions = {"cubin", "ptx", "fatbin", "o", "a"};
  constexpr int kPtx = 1;
  ScratchFolder scratch(program);
  std::string target = fmt::format("sm_{}", capability);
  std::vector<std::string> command = {"nvlink"};
  for (const auto& [type, file] : inputs) {
    std::string bytes = read_file(file);
    if (type == kPtx) {
      const std::string own = target_for(bytes, capability, program);
      target = std::max(target, own);
      bytes = output_of({"ptxas", "-c", fmt::format("-arch={}", own), scratch.write("input.ptx", bytes)},
                        UnusableCode::kInvalidPtx, scratch);
    }
    command.push_back(
        scratch.write(fmt::format("{}.{}", command.size(), kExtensions.at(type == kPtx ? 0 : type)), bytes));
  }
  command.push_back("-arch=" + target);
  return output_of(command, UnusableCode::kInvalidImage, scratch);
}

}  // namespace smsp::record
