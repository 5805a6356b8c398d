// Views of a validation. None shows the error of a single held-out case, so that nobody can tune on it.
#pragma once

#include <string>

#include "report/document.hpp"
#include "report/plot.hpp"
#include "study/validate/validate.hpp"

namespace smsp {

Document to_document(const Validation& validation);

/// The model's IPC against the measured, a dot for each launch.
Plot to_plot(const Validation& validation);

std::string to_json(const Validation& validation);

}  // namespace smsp
