#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "report/text.hpp"
#include "support/error.hpp"
#include "support/interrupts.hpp"

namespace smsp {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_stream(std::FILE* stream, std::string_view content) {
  const bool written = std::fwrite(content.data(), 1, content.size(), stream) == content.size();
  return written && std::fflush(stream) == 0 ? std::error_code() : last_error();
}

std::error_code write_in_place(const fs::path& path, const char* mode, std::string_view content) {
  std::FILE* stream = std::fopen(path.c_str(), mode);
  if (stream == nullptr) return last_error();
  const auto error = write_stream(stream, content);
  return std::fclose(stream) != 0 && !error ? last_error() : error;
}

fs::path draft_beside(const fs::path& target) { return target.parent_path() / fmt::format(".smsp-{}.part", getpid()); }

std::error_code write_beside_and_rename(const fs::path& path, std::string_view content) {
  const InterruptsHeld interrupts;
  std::error_code error;
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(path, error);  // a link stays a link
  if (error) return error;
  const fs::path draft = draft_beside(target);
  error = write_in_place(draft, "wbx", content);
  if (const auto old = fs::status(target, ignored); !error && fs::exists(old)) {
    fs::permissions(draft, old.permissions(), error);
  }
  if (!error) fs::rename(draft, target, error);
  if (error) fs::remove(draft, ignored);
  return error;
}

/// Does all that writing would, short of replacing the file.
std::error_code try_writing(const fs::path& path) {
  std::error_code error;
  if (path.empty()) return std::make_error_code(std::errc::no_such_file_or_directory);
  if (fs::is_directory(path, error) || !path.has_filename()) return std::make_error_code(std::errc::is_a_directory);
  if (fs::is_other(path, error)) return access(path.c_str(), W_OK) == 0 ? std::error_code() : last_error();
  const fs::path draft = draft_beside(fs::weakly_canonical(path, error));
  if (error) return error;
  const InterruptsHeld interrupts;
  error = write_in_place(draft, "wbx", "");
  if (!error) fs::remove(draft, error);
  return error;
}

std::string text_for(int file, const Document& document) {
  return to_text(document, isatty(file) != 0 && std::getenv("NO_COLOR") == nullptr);
}

[[noreturn]] void refuse_output(const std::string& path, std::error_code error) {
  throw InputError(fmt::format("cannot write {}: {}", path, error.message()));
}

}  // namespace

void print(std::string_view text) {
  if (const auto error = write_stream(stdout, text)) {
    throw InputError(fmt::format("cannot write to standard output: {}", error.message()));
  }
}

void print(const Document& document) { print(text_for(STDOUT_FILENO, document)); }

void print_to_error(const Document& document) { write_stream(stderr, '\n' + text_for(STDERR_FILENO, document)); }

void write_whole_file(const std::string& path, std::string_view content) {
  if (path == kStandardOutput) return print(content);
  std::error_code error;
  // A pipe or a device cannot be replaced.
  const bool special = fs::is_other(path, error);
  error = special ? write_in_place(path, "wb", content) : write_beside_and_rename(path, content);
  if (error) refuse_output(path, error);
}

void check_writable(const std::string& path) {
  if (path == kStandardOutput) return;
  if (const auto error = try_writing(path)) refuse_output(path, error);
}

}  // namespace smsp
