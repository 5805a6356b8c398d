// Built under cuBLAS's name.
#include "fake_library.hpp"

#include "fake_driver.hpp"

namespace fake {

void multiply(CUfunction function, void* in, char* out) {
  launch(function, 7, in, out, 4000);
  synchronize();
}

}  // namespace fake
