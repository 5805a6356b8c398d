#include "smsp/load.hpp"

#include <filesystem>
#include <sstream>

#include "sass/input/functions.hpp"
#include "sass/input/process.hpp"
#include "study/scenario/launch_sequence.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {
namespace {

Query query_to_read(const std::string& file, const LoadOptions& options) {
  return {
      .kernels = {{.file = file, .form = options.form, .kernel = options.kernel, .nvcc_options = options.nvcc_options}},
      .arch = options.arch};
}

LoadedKernel described(Sources sources, const std::string& file, const LoadOptions& options) {
  LoadedKernel loaded{.file = file, .arch = options.arch};
  if (sources.capture) {
    for (const CapturedLaunch& launch : sources.capture->launches) loaded.launches.push_back(demangled(launch.kernel));
    if (options.kernel) {
      loaded.launch = chosen_launch(*sources.capture, {.kernel = options.kernel});
      loaded.name = loaded.launches[*loaded.launch];
    }
  } else {
    const Program& program = sources.inputs.front().kernels.front().program;
    loaded.name = display_name(program);
    loaded.target = program.target;
    for (const Parameter& parameter : program.parameters) loaded.parameter_bytes.push_back(parameter.bytes);
    loaded.registers = program.registers;
    loaded.static_shared_bytes = program.shared_bytes;
  }
  sources.samples = std::make_shared<AccessSamples>();
  loaded.sources = std::make_shared<const Sources>(std::move(sources));
  return loaded;
}

/// The CUDA Toolkit's programs read only files. Text has no NUL, and every binary form has.
bool must_be_a_file(std::string_view content, const std::string& name, const LoadOptions& options) {
  if (content.find('\0') != std::string_view::npos) return true;
  const ReadOptions read{.form = options.form, .kernel = options.kernel};
  std::istringstream stream{std::string(content)};
  LineReader reader(stream, name);
  const Form form = options.form ? *form_asked_for(read) : find_function(reader, read).form;
  return form == Form::cuda || form == Form::ptx || form == Form::binary || form == Form::ncu_report;
}

Sources read_through_file(std::string_view content, const std::string& name, const LoadOptions& options) {
  const ScratchFolder scratch(name);
  const std::string path = scratch.write(options.form == name_of(Form::cuda) ? "kernel.cu" : "kernel", content);
  try {
    Sources sources = read_files(query_to_read(path, options));
    for (Kernel& kernel : sources.inputs.front().kernels) kernel.program.file = name;
    return sources;
  } catch (const InputError& error) {
    if (error.where().file != path) throw;
    throw InputError({name, error.where().line, error.where().column}, error.message());
  }
}

}  // namespace

LoadedKernel load(const std::string& path, const LoadOptions& options) {
  return described(read_files(query_to_read(path, options)), path, options);
}

LoadedKernel load_content(std::string_view content, const std::string& name, const LoadOptions& options) {
  if (must_be_a_file(content, name, options))
    return described(read_through_file(content, name, options), name, options);
  Query query = query_to_read(name, options);
  query.kernels.front().text = content;
  return described(read_files(query), name, options);
}

}  // namespace smsp
