// The parts of a capture's report that say where its time goes, and what would save the most.
#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

/// Short names that tell the capture's kernels apart, in their order.
std::vector<std::string> labels_of_kernels(const CaptureResult& capture, std::size_t most);

/// On a page, the id of the part about the kernel with that index.
std::string anchor_of_kernel(std::size_t kernel);

/// Its name, its limit and its best fix.
void add_costliest_kernel(Document& document, const CaptureResult& capture);

/// How much of the time rests on guesses and on estimates.
void add_uncertain_shares(Document& document, const CaptureResult& capture);

void add_program_findings(Document& document, const CaptureResult& capture);

/// A row for each size of grid and block that the kernel was launched with.
void add_launch_sizes(Document& document, const CaptureResult& capture, const CaptureResult::Kernel& kernel);

/// Whether any of its branches or addresses had to be guessed.
bool has_guesses(const Result& result);

}  // namespace smsp
