#include "sass/input/build.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <system_error>

#include "sass/input/functions.hpp"
#include "sass/input/kernel_choice.hpp"
#include "sass/input/listing.hpp"
#include "sass/input/toolkit.hpp"
#include "support/parallel.hpp"

namespace smsp {

Build::Build(const std::string& path, ReadOptions options) : path_(path), options_(std::move(options)), scratch_(path) {
  find_listings();
  std::vector<std::vector<FunctionDigest>> digests(listings_.size());
  for_each_index(listings_.size(), [&](std::size_t listing) {
    std::ifstream stream(listings_[listing]);
    LineReader reader(stream, path_);
    digests[listing] = digest_functions(reader);
  });

  std::vector<FunctionName> names;
  std::vector<Kernel> all;
  for (std::size_t listing = 0; listing < digests.size(); ++listing) {
    for (std::size_t function = 0; function < digests[listing].size(); ++function) {
      const auto& [name, digest] = digests[listing][function];
      if (name.name.empty()) continue;
      names.push_back(name);
      all.push_back({demangled(name.name), digest, listing, function});
    }
  }
  for (const std::size_t index : choose_each_function(names, path_, options_)) kernels_.push_back(all[index]);
  if (!kernels_.empty()) return;
  throw InputError({path_}, options_.kernel
                                ? fmt::format("no kernel matches '{}'", *options_.kernel)
                                : "holds no named kernel; --each-kernel takes binaries, their listings, or captures");
}

void Build::find_listings() {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path_, error)) {
    throw InputError({path_}, error ? error.message() : "is no plain file, and --each-kernel reads its input twice");
  }
  if (!std::ifstream(path_)) throw InputError({path_}, std::generic_category().message(errno));
  const Form form = (options_.form ? form_asked_for(options_) : form_of_file(path_)).value_or(Form::listing);
  if (form == Form::cuda || form == Form::ptx || form == Form::binary) {
    listings_ = disassemble_all(path_, form, options_, scratch_);
  } else {
    check_file_size(std::filesystem::file_size(path_, error), path_);
    listings_ = {path_};
  }
}

std::vector<Build::Code> Build::read(std::span<const std::size_t> indices) const {
  std::map<std::size_t, std::set<std::size_t>> wanted;
  for (const std::size_t index : indices) wanted[kernels_[index].listing].insert(kernels_[index].function);
  std::map<std::size_t, std::map<std::size_t, FunctionText>> texts;
  for (const auto& [listing, functions] : wanted) {
    std::ifstream stream(listings_[listing]);
    LineReader reader(stream, path_);
    texts[listing] = find_functions(reader, functions);
  }
  std::vector<Code> inputs(indices.size());
  for_each_index(indices.size(), [&](std::size_t index) {
    const Kernel& kernel = kernels_[indices[index]];
    FunctionText& text = texts.at(kernel.listing).at(kernel.function);
    try {
      Program program = read_listing(text, options_);
      if (program.instructions.empty()) throw InputError({path_}, "the kernel has no instructions");
      inputs[index] = Input{.kernels = {{std::move(program), Script{}}}, .assumptions = std::move(text.assumptions)};
    } catch (const InputError& error) {
      inputs[index] = error;
    }
  });
  return inputs;
}

}  // namespace smsp
