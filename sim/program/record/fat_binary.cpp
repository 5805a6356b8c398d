#include "program/record/fat_binary.hpp"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "arch/cards.hpp"
#include "program/record/files.hpp"
#include "sass/input/process.hpp"

namespace smsp::record {
namespace {

struct Image {
  std::filesystem::path file;
  std::string target;
};

/// cuobjdump gives its files names such as app.1.sm_90a.cubin.
std::vector<Image> extract(const std::filesystem::path& fat_binary, const std::string& option,
                           const std::string& extension, ScratchFolder& scratch) {
  try {
    scratch.run({"cuobjdump", option, "all", fat_binary});
  } catch (const ToolFailure&) {
    return {};  // it fails when there is nothing of that kind
  }
  std::vector<Image> images;
  for (const auto& entry : std::filesystem::directory_iterator(scratch.folder())) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() == extension) images.push_back({entry.path(), stem.substr(stem.rfind('.') + 1)});
  }
  return images;
}

/// Code for a target that ends in a runs on that target alone, and a cubin only within its generation.
const Image* newest_for(const std::vector<Image>& images, int capability, bool is_ptx) {
  const Image* newest = nullptr;
  const auto rank = [](const Image& image) { return std::pair(target_number(image.target), image.target); };
  for (const Image& image : images) {
    const int number = target_number(image.target);
    const bool runs = image.target.ends_with('a') ? number == capability
                                                  : number <= capability && (is_ptx || number / 10 == capability / 10);
    if (runs && (newest == nullptr || rank(image) > rank(*newest))) newest = &image;
  }
  return newest;
}

}  // namespace

std::string cubin_for(const std::filesystem::path& fat_binary, int capability, const std::string& program) {
  ScratchFolder scratch(program);
  const std::vector<Image> cubins = extract(fat_binary, "-xelf", ".cubin", scratch);
  if (const Image* cubin = newest_for(cubins, capability, false)) return read_file(cubin->file);

  const std::vector<Image> texts = extract(fat_binary, "-xptx", ".ptx", scratch);
  const std::string target = fmt::format("sm_{}", capability);
  if (const Image* ptx = newest_for(texts, capability, true)) {
    const std::filesystem::path cubin = scratch.folder() / "assembled";
    scratch.run({"ptxas", "-arch=" + (ptx->target.ends_with('a') ? ptx->target : target), "-o", cubin, ptx->file});
    return read_file(cubin);
  }
  std::set<std::string> targets;
  for (const auto* images : {&cubins, &texts}) {
    for (const Image& image : *images) targets.insert(image.target);
  }
  if (targets.empty())
    throw InputError({program}, "cuobjdump finds no code in it; is it older than the program's nvcc?");
  throw InputError({program}, fmt::format("its code is for {}, which does not run on {}; build it with -arch={}, or "
                                          "choose its GPU with --arch",
                                          fmt::join(targets, " and "), target, target));
}

}  // namespace smsp::record
