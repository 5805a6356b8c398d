// The library's typed values, field for field.
#include "smsp/options.hpp"

#include <pybind11/stl.h>

#include "call.hpp"

namespace smsp::python {
namespace {

void bind_arguments(py::module_& module) {
  using Sizes = std::vector<std::uint64_t>;
  using Bytes = std::optional<std::string>;
  py::class_<arg::Buffer, std::shared_ptr<arg::Buffer>>(module, "Buffer")
      .def(py::init<std::optional<std::uint64_t>, Bytes>());
  py::class_<arg::Pointer>(module, "Pointer").def(py::init<std::shared_ptr<arg::Buffer>, std::uint64_t>());
  py::class_<arg::ByValue>(module, "ByValue").def(py::init<int, Bytes, std::optional<int>>());
  py::class_<arg::TensorMap>(module, "TensorMap")
      .def(py::init<std::string, Sizes, Sizes, Sizes, int, int, arg::Pointer, bool>());
}

}  // namespace

void bind_options(py::module_& module) {
  bind_arguments(module);
  py::enum_<Access>(module, "Access")
      .value("coalesced", Access::coalesced)
      .value("broadcast", Access::broadcast)
      .value("random", Access::random);
  py::class_<Window>(module, "Window").def(py::init<std::optional<std::int64_t>, std::int64_t>());
  py::class_<KernelOptions>(module, "KernelOptions")
      .def(py::init())
      .def_readwrite("warps", &KernelOptions::warps)
      .def_readwrite("iterations", &KernelOptions::iterations)
      .def_readwrite("loop", &KernelOptions::loop)
      .def_readwrite("grid", &KernelOptions::grid)
      .def_readwrite("block", &KernelOptions::block)
      .def_readwrite("cluster", &KernelOptions::cluster)
      .def_readwrite("smem", &KernelOptions::shared_bytes)
      .def_readwrite("regs", &KernelOptions::registers)
      .def_readwrite("args", &KernelOptions::arguments)
      .def_readwrite("trips", &KernelOptions::trips)
      .def_readwrite("taken", &KernelOptions::taken)
      .def_readwrite("access", &KernelOptions::access)
      .def_readwrite("launch", &KernelOptions::launch);
  py::class_<KernelRun>(module, "KernelRun").def(py::init<LoadedKernel, KernelOptions>());
  py::class_<Options>(module, "Options")
      .def(py::init())
      .def_readwrite("arch", &Options::arch)
      .def_readwrite("settings", &Options::settings)
      .def_readwrite("cold", &Options::cold)
      .def_readwrite("every_block", &Options::every_block)
      .def_readwrite("derive_control", &Options::derive_control)
      .def_readwrite("fast_forward", &Options::fast_forward)
      .def_readwrite("max_instructions", &Options::max_instructions)
      .def_readwrite("phases", &Options::phases)
      .def_readwrite("findings", &Options::findings)
      .def_readwrite("listing", &Options::listing)
      .def_readwrite("explain", &Options::explain)
      .def_readwrite("timeline", &Options::timeline)
      .def_readwrite("beside", &Options::beside);
}

}  // namespace smsp::python
