// smsp._native, which python/smsp/_native.pyi describes. Users call the Python functions around it.
#include <pybind11/stl.h>

#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "call.hpp"
#include "smsp/load.hpp"
#include "support/error.hpp"

namespace smsp::python {
namespace {

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    const py::object type = py::module_::import("smsp._errors").attr("InputError");
    const Location& where = error.where();
    const py::object file = where.file.empty() ? py::object(py::none()) : to_str(where.file);
    const py::object line = where.line == 0 ? py::object(py::none()) : py::int_(where.line);
    PyErr_SetObject(type.ptr(), type(to_str(error.message()), file, line, to_str(error.what())).ptr());
  }
}

void bind_loading(py::module_& module) {
  using Text = std::optional<std::string>;
  py::class_<LoadOptions>(module, "LoadOptions").def(py::init<Text, Text, Text, std::vector<std::string>>());
  py::class_<LoadedKernel>(module, "LoadedKernel")
      .def_property_readonly("file", [](const LoadedKernel& kernel) { return to_str(kernel.file); })
      .def_property_readonly("name", [](const LoadedKernel& kernel) { return to_str(kernel.name); })
      .def_readonly("target", &LoadedKernel::target)
      .def_readonly("parameter_bytes", &LoadedKernel::parameter_bytes)
      .def_readonly("registers", &LoadedKernel::registers)
      .def_readonly("static_shared_bytes", &LoadedKernel::static_shared_bytes)
      .def_readonly("launches", &LoadedKernel::launches);
  module.def("load", [](const std::string& path, const LoadOptions& options) {
    return interruptibly([&] { return load(path, options); });
  });
  module.def("load_content", [](const std::string& content, const std::string& name, const LoadOptions& options) {
    return interruptibly([&] { return load_content(content, name, options); });
  });
}

/// What a compiler needs to know of a GPU.
void bind_gpu(py::module_& module) {
  py::class_<Arch>(module, "Gpu")
      .def(py::init([](const std::string& name) { return load_arch(name); }))
      .def_readonly("name", &Arch::name)
      .def_readonly("sms", &Arch::sms)
      .def_property_readonly("capability",
                             [](const Arch& arch) { return arch.targets.empty() ? 0 : target_number(arch.targets[0]); })
      .def_property_readonly("threads_per_block", [](const Arch& arch) { return arch.capacity.threads_per_block; })
      .def_property_readonly("shared_bytes_per_block", [](const Arch& arch) {
        return arch.capacity.shared_bytes - arch.capacity.shared_reserved;
      });
}

}  // namespace
}  // namespace smsp::python

PYBIND11_MODULE(_native, module) {
  using namespace smsp::python;
  module.attr("version") = SMSP_VERSION;
  py::register_local_exception_translator(translate);
  bind_loading(module);
  bind_gpu(module);
  bind_options(module);
  bind_studies(module);
  bind_compute(module);
}
