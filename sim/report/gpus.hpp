// The shipped GPUs, and how far each can be trusted.
#pragma once

#include <string>

#include "report/document.hpp"

namespace smsp {

Document report_of_gpus();

std::string json_of_gpus();

}  // namespace smsp
