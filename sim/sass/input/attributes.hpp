// What a listing says about its kernels besides their code: their resources, parameters and constants.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sass/input/scanner.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// Returns the rest of the name in a .section directive, up to its quoted flags. A name that went through cu++filt has
/// spaces and commas of its own.
std::string_view section_name(const Scanner& scanner);

/// Reads nvdisasm's .nv.info, .nv.shared, .nv.constant and .nv.global sections, and the lines of cuobjdump -res-usage.
class AttributeReader {
 public:
  /// Each line outside the code, in order. `target` is the one last named.
  void read(const Line& line, const std::string& file, const std::string& target);

  void fill_in(Program& program) const;

 private:
  enum class Record : std::uint8_t {
    other,
    registers,
    parameter,
    large_parameter,
    parameter_base,
    cluster,
    required_block,
    max_threads,
    shared,
    constants,
    variables,
  };

  struct Attributes {
    std::optional<int> registers;
    std::optional<int> shared_bytes;
    std::map<int, Parameter> parameters;  ///< by ordinal
    std::optional<int> parameter_base;
    std::optional<Dim3> cluster;
    std::optional<Dim3> required_block;
    std::optional<int> max_threads;
    std::map<int, ConstantData> constants;
  };

  void begin_section(Scanner scanner);
  void begin_record(std::string_view name);
  void read_usage(Scanner scanner);
  void read_data(std::string_view directive, Scanner scanner);
  void read_constants(std::string_view directive, Scanner scanner);
  void read_variable(std::string_view label, std::string_view directive, Scanner scanner);
  void end_record();
  Attributes& current();

  std::map<std::pair<std::string, std::string>, Attributes> kernels_;  ///< by name and target; no name: all
  std::size_t stored_bytes_ = 0;
  std::pair<std::string, std::string> key_;
  Record record_ = Record::other;
  std::string bytes_;  ///< of the record so far
  int bank_ = 0;
  int bank_offset_ = 0;
  std::map<std::string, GlobalVariables> variables_;  ///< by target
  GlobalVariable* variable_ = nullptr;                ///< the one being read
  std::size_t variable_bytes_ = 0;
};

}  // namespace smsp
