#include "stand_in/lacking.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "stand_in/host.hpp"

namespace smsp::record {

std::string file_of(const void* caller) {
  Dl_info origin{};
  return dladdr(caller, &origin) != 0 ? std::filesystem::path(origin.dli_fname).filename() : "the program";
}

void lacks(const char* call, const void* caller) {
  const std::string file = file_of(caller);
  // A call that another has handed on has lost its caller.
  stop((file.starts_with("libsmsp") ? "the program" : file) + " calls " + call +
       ", which smsp lacks without a GPU; leave out that call, or record the program on a GPU with smsp capture");
}

}  // namespace smsp::record
