#include "sass/input/attributes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "sass/input/kernel_choice.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/statement.hpp"

namespace smsp {
namespace {

constexpr std::size_t kParameterRecordBytes = 16;
constexpr std::size_t kLargeParameterRecordBytes = 14;
constexpr std::size_t kBaseRecordBytes = 10;
constexpr std::size_t kShapeRecordBytes = 16;
constexpr int kBankBytes = 1 << 16;
constexpr std::size_t kEntryBytes = 128;  // about what a stored kernel or parameter takes
constexpr int kReservedSharedBytes = 1024;
constexpr int kFirstTargetThatCountsReserved = 90;

std::optional<int> take_size(Scanner& scanner) {
  constexpr std::uint64_t kLargest = 1 << 24;
  const auto value = parse_unsigned(scanner.word());
  return value && *value <= kLargest ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

int width_of(std::string_view directive) {
  return directive == "byte" ? 1 : directive == "short" ? 2 : directive == "word" ? 4 : directive == "dword" ? 8 : 0;
}

/// Takes everything up to a comma. A demangled name may hold commas of its own, but only inside brackets.
std::string_view take_list_item(Scanner& scanner) {
  int depth = 0;
  return trimmed(scanner.take_while([&depth](char c) {
    if (c == '(' || c == '<') ++depth;
    if (c == ')' || c == '>') --depth;
    return c != ',' || depth > 0;
  }));
}

/// The name in cuobjdump's "Function NAME:". A demangled one may hold :: itself.
std::string_view function_name_in(std::string_view text) {
  std::size_t colon = text.find(':');
  while (colon != std::string_view::npos && text.substr(colon).starts_with("::")) colon = text.find(':', colon + 2);
  return text.substr(0, colon);
}

/// A relocation may wrap its symbol, as in fun@R_CUDA_G64(counter).
std::string_view symbol_in(std::string_view item) {
  if (!item.starts_with("fun@") || !item.ends_with(')')) return item;
  item.remove_suffix(1);
  return item.substr(item.find('(') + 1);
}

void append_little_endian(std::string& bytes, std::uint64_t value, int width) {
  for (int byte = 0; byte < width; ++byte) bytes.push_back(static_cast<char>(value >> (8 * byte)));
}

}  // namespace

std::string_view section_name(const Scanner& scanner) {
  const std::string_view rest = scanner.rest();
  const std::size_t flags = rest.find('"');
  return trimmed(rest.substr(0, flags == std::string_view::npos ? rest.find_first_of(", \t") : rest.rfind(',', flags)));
}

void AttributeReader::read(const Line& line, const std::string& file, const std::string& target) {
  key_.second = target;
  Scanner scanner(line, file);
  scanner.accept(">");
  if (scanner.accept(".section")) return begin_section(scanner);
  if (scanner.accept("//----- nvinfo :")) return begin_record(scanner.word());
  if (scanner.sees("Function ") || scanner.sees("REG:")) read_usage(scanner);
  if (record_ != Record::other) {
    Statement statement = split_statement(line, file);
    const std::string_view directive = statement.body.word();
    if (record_ == Record::variables) {
      read_variable(statement.label, directive, statement.body);
    } else if (statement.kind == Statement::Kind::directive) {
      read_data(directive, statement.body);
    }
  }
  if (stored_bytes_ > limits::kFunctionBytes) {
    scanner.fail(fmt::format("the kernels' attributes are past the limit of {} MiB", limits::kFunctionBytes >> 20));
  }
}

void AttributeReader::begin_section(Scanner scanner) {
  if (!scanner.follows_space()) return;  // .sectionflags and the like
  record_ = Record::other;
  if (scanner.accept(".nv.constant")) {
    bank_ = static_cast<int>(parse_unsigned(scanner.take_while(is_digit)).value_or(0) % kBankBytes);
    bank_offset_ = 0;
    key_.first = scanner.accept(".") ? section_name(scanner) : "";
    if (bank_ != 0) record_ = Record::constants;
  } else if (scanner.accept(".nv.global")) {
    record_ = Record::variables;
    variable_ = nullptr;
  } else if (scanner.accept(".nv.shared.")) {
    record_ = Record::shared;
    key_.first = section_name(scanner);
  } else if (scanner.accept(".nv.info.")) {
    key_.first = section_name(scanner);
  }
}

void AttributeReader::begin_record(std::string_view name) {
  bytes_.clear();
  record_ = Record::other;
  if (name == "EIATTR_REGCOUNT") record_ = Record::registers;
  if (name == "EIATTR_KPARAM_INFO") record_ = Record::parameter;
  if (name == "EIATTR_KPARAM_INFO_V2") record_ = Record::large_parameter;
  if (name == "EIATTR_PARAM_CBANK") record_ = Record::parameter_base;
  if (name == "EIATTR_CTA_PER_CLUSTER") record_ = Record::cluster;
  if (name == "EIATTR_REQNTID") record_ = Record::required_block;
  if (name == "EIATTR_MAX_THREADS") record_ = Record::max_threads;
}

void AttributeReader::read_usage(Scanner scanner) {
  if (scanner.accept("Function")) key_.first = scanner.take(function_name_in(scanner.rest()).size());
  for (; !scanner.at_end(); scanner.token()) {
    if (Scanner value = scanner; value.accept("REG:")) current().registers = take_size(value);
    if (Scanner value = scanner; value.accept("SHARED:")) current().shared_bytes = take_size(value);
  }
}

void AttributeReader::read_data(std::string_view directive, Scanner scanner) {
  if (record_ == Record::shared) {
    if (directive != "zero") return;
    constexpr int kMostBytes = 1 << 30;
    auto& bytes = current().shared_bytes;
    bytes = std::min(bytes.value_or(0) + take_size(scanner).value_or(0), kMostBytes);
  } else if (record_ == Record::registers) {
    if (directive != "word") return;
    if (scanner.accept("index@(")) {
      key_.first = scanner.rest().substr(0, scanner.rest().rfind(')'));
    } else {
      current().registers = take_size(scanner);
    }
  } else if (record_ == Record::constants) {
    read_constants(directive, scanner);
  } else if (const int width = width_of(directive); width > 0) {
    do {
      // A record's length and a section's index are expressions, which nothing here needs.
      append_little_endian(bytes_, parse_unsigned(scanner.word()).value_or(0), width);
    } while (scanner.accept(","));
    end_record();
  }
}

/// A variable with no initialiser shows as .zero. The host means to fill it, so it is left out.
void AttributeReader::read_constants(std::string_view directive, Scanner scanner) {
  const int width = width_of(directive);
  if (directive == "zero") bank_offset_ = std::min(bank_offset_ + take_size(scanner).value_or(0), kBankBytes);
  if (directive == "align") {
    const int alignment = std::max(take_size(scanner).value_or(1), 1);
    bank_offset_ = std::min((bank_offset_ + alignment - 1) / alignment * alignment, kBankBytes);
  }
  for (bool more = width > 0; more && bank_offset_ < kBankBytes; more = scanner.accept(",")) {
    ConstantData& bank = current().constants[bank_];
    const std::string_view item = take_list_item(scanner);
    if (const auto value = parse_unsigned(item)) {
      const bool adjoins =
          !bank.runs.empty() && bank.runs.rbegin()->first + std::ssize(bank.runs.rbegin()->second) == bank_offset_;
      append_little_endian(adjoins ? bank.runs.rbegin()->second : bank.runs[bank_offset_], *value, width);
    } else if (directive == "dword") {
      bank.symbols[bank_offset_] = symbol_in(item);
    }
    stored_bytes_ += item.size();
    bank_offset_ += width;
  }
}

/// Times do not depend on variables, so one that is past the limit is only left out.
void AttributeReader::read_variable(std::string_view label, std::string_view directive, Scanner scanner) {
  constexpr std::uint64_t kLargestVariable = std::uint64_t{1} << 40;
  GlobalVariables& variables = variables_[key_.second];
  if (!label.empty()) {
    variable_bytes_ += label.size() + kEntryBytes;
    variable_ = label.starts_with('.') ? nullptr : &(variables[std::string(label)] = {});
  }
  if (variable_ == nullptr) return;
  if (directive == "zero") variable_->bytes += std::min(parse_unsigned(scanner.word()).value_or(0), kLargestVariable);
  const int width = width_of(directive);
  for (bool more = width > 0; more; more = scanner.accept(",")) {
    const std::string_view item = take_list_item(scanner);
    const std::optional<std::uint64_t> value = parse_unsigned(item);
    variable_bytes_ += variable_->bytes - variable_->initial.size() + width + (value ? 0 : item.size() + kEntryBytes);
    if (variable_bytes_ > limits::kFunctionBytes) break;
    if (!value) variable_->symbols[static_cast<int>(variable_->bytes)] = symbol_in(item);
    variable_->initial.resize(variable_->bytes);
    append_little_endian(variable_->initial, value.value_or(0), width);
    variable_->bytes += width;
  }
  if (variable_bytes_ <= limits::kFunctionBytes) return;
  std::erase_if(variables, [&](const auto& entry) { return &entry.second == variable_; });
  variable_ = nullptr;
}

/// Takes the record once all its bytes have come. Its first four hold its kind and its length.
void AttributeReader::end_record() {
  const auto half_word = [&](std::size_t at) {
    return static_cast<unsigned char>(bytes_[at]) | static_cast<unsigned char>(bytes_[at + 1]) << 8;
  };
  const auto size = [&](std::size_t at) { return static_cast<std::uint32_t>(std::max(half_word(at), 1)); };
  if (record_ == Record::parameter || record_ == Record::large_parameter) {
    // After 8 bytes come the ordinal, the offset and the size, which the older record keeps in its top 14 bits.
    if (bytes_.size() < (record_ == Record::parameter ? kParameterRecordBytes : kLargeParameterRecordBytes)) return;
    current().parameters[half_word(8)] = {half_word(10),
                                          record_ == Record::parameter ? half_word(14) >> 2 : half_word(12)};
    stored_bytes_ += kEntryBytes;
  } else if (record_ == Record::parameter_base) {
    if (bytes_.size() < kBaseRecordBytes) return;
    current().parameter_base = half_word(8);
  } else {
    if (bytes_.size() < kShapeRecordBytes) return;
    const Dim3 shape{size(4), size(8), size(12)};
    if (record_ == Record::cluster) current().cluster = shape;
    if (record_ == Record::required_block) current().required_block = shape;
    if (record_ == Record::max_threads) current().max_threads = std::min<std::uint64_t>(shape.size(), INT_MAX);
  }
  record_ = Record::other;
}

AttributeReader::Attributes& AttributeReader::current() {
  const auto [entry, is_new] = kernels_.try_emplace(key_);
  if (is_new) stored_bytes_ += key_.first.size() + key_.second.size() + kEntryBytes;
  return entry->second;
}

void AttributeReader::fill_in(Program& program) const {
  const auto find = [&](const std::string& name) {
    const auto entry = kernels_.find({name, program.target});
    return entry != kernels_.end() ? entry : kernels_.find({name, ""});
  };
  if (const auto module = find(""); module != kernels_.end()) program.constants = module->second.constants;
  if (const auto module = variables_.find(program.target); module != variables_.end()) {
    program.variables = std::make_shared<const GlobalVariables>(module->second);
  }
  const auto entry = find(program.name);
  if (entry == kernels_.end()) return;
  const Attributes& attributes = entry->second;
  for (const auto& [bank, data] : attributes.constants) program.constants[bank] = data;
  program.parameter_base = attributes.parameter_base;
  program.cluster = attributes.cluster;
  program.required_block = attributes.required_block;
  program.max_threads = attributes.max_threads;
  program.registers = attributes.registers;
  program.shared_bytes = attributes.shared_bytes.value_or(0);
  if (target_number(program.target) >= kFirstTargetThatCountsReserved &&
      *program.shared_bytes >= kReservedSharedBytes) {
    *program.shared_bytes -= kReservedSharedBytes;
  }
  for (const auto& [ordinal, parameter] : attributes.parameters) program.parameters.push_back(parameter);
}

}  // namespace smsp
