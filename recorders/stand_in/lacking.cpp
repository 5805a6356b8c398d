#include "stand_in/lacking.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "stand_in/host.hpp"

namespace smsp::record {

void lacks(const char* call, const void* caller) {
  Dl_info origin{};
  const std::string file =
      dladdr(caller, &origin) != 0 ? std::filesystem::path(origin.dli_fname).filename() : "the program";
  const std::string or_use_a_gpu = ", or capture the program on a GPU, without --no-gpu";
  // A copy of the real runtime starts with one of these calls, and each of NVIDIA's libraries holds such a copy.
  if (std::string_view(call) != "cuGetProcAddress" && std::string_view(call) != "cuGetExportTable") {
    stop(file + " calls " + call + ", which smsp lacks without a GPU; leave out that call" + or_use_a_gpu);
  }
  const auto begins_name = [&](const char* prefix) { return file.starts_with(prefix); };
  if (std::ranges::any_of(std::array{"libcu", "libnccl", "libnpp", "libnv"}, begins_name)) {
    stop(file + " needs a real driver; leave out the calls to that library" + or_use_a_gpu);
  }
  stop(file + " holds a static CUDA runtime, which needs a real driver; build it with nvcc -cudart shared" +
       or_use_a_gpu);
}

}  // namespace smsp::record
