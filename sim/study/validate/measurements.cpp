#include "study/validate/measurements.hpp"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace smsp {
namespace {

constexpr int kMeasurementFormat = 1;

/// Hands the file's content to `take`, and puts the file's name on whatever is wrong with it.
template <class Take>
void read_stored(const std::filesystem::path& file, Take take) {
  const Location where{file.string()};
  std::ifstream stream(file);
  if (!std::filesystem::is_regular_file(file) || !stream) throw InputError(where, "cannot read this file");
  try {
    const auto content = nlohmann::json::parse(stream);
    const int format = content.at("format");
    if (format != kMeasurementFormat) {
      throw InputError(fmt::format("its format is {}, and this smsp reads format {}", format, kMeasurementFormat));
    }
    take(content);
  } catch (const std::exception& error) {
    throw InputError(where, error.what());
  }
}

KernelRequest stored_launch(const nlohmann::json& kernel, const std::filesystem::path& folder) {
  KernelRequest request{.file = (folder / kernel.at("sass").get<std::string>()).string()};
  kernel.at("grid").get_to(request.grid);
  kernel.at("block").get_to(request.block);
  if (kernel.contains("cluster")) kernel.at("cluster").get_to(request.cluster);
  kernel.at("args").get_to(request.arguments);
  request.shared_bytes = kernel.at("smem").get<int>();
  request.registers = kernel.at("regs").get<int>();
  return request;
}

void read_figures(const nlohmann::json& figures, MeasuredCase& stored) {
  if (stored.request.kernels.size() > 1) {
    figures.at("relative_speed").get_to(stored.relative_speeds);
    if (stored.relative_speeds.size() != stored.request.kernels.size()) {
      throw InputError("it needs one relative speed for each kernel");
    }
    return;
  }
  figures.at("cycles").get_to(stored.cycles);
  figures.at("instructions").get_to(stored.instructions);
  figures.at("stalls").get_to(stored.stalls);
  if (stored.cycles <= 0 || stored.instructions <= 0) throw InputError("its cycles and instructions must be positive");
  if (figures.contains("microseconds")) stored.microseconds = figures.at("microseconds").get<double>();
  if (stored.microseconds && *stored.microseconds <= 0) throw InputError("its microseconds must be positive");
}

MeasuredCase stored_case(const nlohmann::json& entry, const std::string& arch, const std::filesystem::path& folder) {
  MeasuredCase stored{.id = entry.at("id")};
  try {
    entry.at("group").get_to(stored.group);
    entry.at("held_out").get_to(stored.held_out);
    stored.request.arch = arch;
    for (const auto& kernel : entry.at("kernels")) stored.request.kernels.push_back(stored_launch(kernel, folder));
    read_figures(entry.at("measured"), stored);
  } catch (const std::exception& error) {
    throw InputError(fmt::format("case {}: {}", stored.id, error.what()));
  }
  return stored;
}

/// A number, or for a threshold that was raised {"limit": ..., "was": ..., "reason": ...}.
double limit_in(const nlohmann::json& entry, const std::string& name) {
  if (!entry.is_object()) return entry.get<double>();
  if (entry.value("reason", "").empty())
    throw InputError(fmt::format("a threshold of {} was raised with no reason", name));
  return entry.at("limit").get<double>();
}

}  // namespace

Measurements read_measurements(const std::filesystem::path& folder) {
  Measurements stored;
  read_stored(folder / "measurements.json", [&](const nlohmann::json& content) {
    const auto text = [&](const char* key) { return content.at(key).get<std::string>(); };
    stored.origin = fmt::format("{}, driver {}, CUDA {}", text("card"), text("driver"), text("toolkit"));
    for (const auto& entry : content.at("cases")) stored.cases.push_back(stored_case(entry, text("arch"), folder));
    if (stored.cases.empty()) throw InputError("it holds no case");
  });
  if (!std::filesystem::exists(folder / "thresholds.json")) return stored;
  read_stored(folder / "thresholds.json", [&](const nlohmann::json& content) {
    for (const auto& [group, limits] : content.at("groups").items()) {
      Threshold& threshold = stored.thresholds[group];
      threshold = {limit_in(limits.at("error"), group), limit_in(limits.at("stall_mix"), group),
                   static_cast<int>(limit_in(limits.at("counts_off"), group))};
      if (limits.contains("time_error")) threshold.time_error = limit_in(limits.at("time_error"), group);
    }
    if (!content.contains("cases")) return;
    for (const auto& [id, limit] : content.at("cases").items()) stored.case_limits[id] = limit_in(limit, id);
  });
  return stored;
}

}  // namespace smsp
