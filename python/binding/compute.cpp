// A launch that is computed on Python's own arrays.
#include "smsp/compute.hpp"

#include <pybind11/stl.h>

#include <exception>

#include "call.hpp"

namespace smsp::python {
namespace {

/// The array lives, and cannot be resized, for as long as the buffer does.
std::shared_ptr<arg::Buffer> buffer_in_place(const py::buffer& contiguous) {
  // A query's arguments own the buffer, and the last query to go is one that Python holds, with the GIL.
  struct Viewed {
    py::buffer_info view;
    arg::Buffer buffer;
  };
  const auto viewed = std::make_shared<Viewed>(Viewed{contiguous.request()});
  const py::buffer_info& view = viewed->view;
  const std::span memory(static_cast<std::byte*>(view.ptr), static_cast<std::size_t>(view.size * view.itemsize));
  viewed->buffer = {.memory = memory, .read_only = view.readonly};
  return {viewed, &viewed->buffer};
}

/// The text goes to Python's streams, where a notebook or a test can catch it, and it does so after a fault too.
std::uint64_t compute_and_print(const LoadedKernel& kernel, const KernelOptions& run, std::optional<std::string> arch) {
  std::string output;
  std::string errors;
  const ComputeOptions options{std::move(arch), [&](std::string_view text) { output += text; },
                               [&](std::string_view text) { errors += text; }};
  std::uint64_t instructions = 0;
  std::exception_ptr failure;
  try {
    instructions = interruptibly([&] { return compute(kernel, run, options); });
  } catch (...) {
    failure = std::current_exception();
  }
  const py::module_ system = py::module_::import("sys");
  if (!output.empty()) system.attr("stdout").attr("write")(to_str(output));
  if (!errors.empty()) system.attr("stderr").attr("write")(to_str(errors));
  if (failure) std::rethrow_exception(failure);
  return instructions;
}

void translate_fault(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const KernelFault& fault) {
    const py::object type = py::module_::import("smsp._errors").attr("KernelFault");
    PyErr_SetObject(type.ptr(), type(to_str(fault.what()), fault.cuda_error()).ptr());
  }
}

}  // namespace

void bind_compute(py::module_& module) {
  py::register_local_exception_translator(translate_fault);
  module.def("buffer_in_place", buffer_in_place);
  module.def("compute", compute_and_print);
}

}  // namespace smsp::python
