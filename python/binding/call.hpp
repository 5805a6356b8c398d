// What every call from Python into the library needs: releasing the GIL, handling Ctrl-C, and converting text.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <future>
#include <string_view>
#include <thread>

#include "smsp/cancel.hpp"

namespace smsp::python {

namespace py = pybind11;

/// A name in an input need not be UTF-8.
inline py::str to_str(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

/// Runs `work`, which must touch no Python object, without the GIL. Python handles a signal only when it is asked to,
/// so the work has a thread of its own while this one keeps asking.
template <class Work>
auto interruptibly(Work work) {
  constexpr std::chrono::milliseconds kPatience(50);
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto outcome = task.get_future();
  const py::gil_scoped_release released;
  // On the way out of an interrupt, this thread's destructor requests the stop and waits for it.
  const std::jthread worker([&task](std::stop_token stop) {
    const CancelOn cancel(std::move(stop));
    task();
  });
  while (outcome.wait_for(kPatience) != std::future_status::ready) {
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return outcome.get();
}

void bind_compute(py::module_& module);
void bind_options(py::module_& module);
void bind_studies(py::module_& module);

}  // namespace smsp::python
