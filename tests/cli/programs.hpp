// Writes the capture of a small program, call by call.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

class WrittenProgram {
 public:
  WrittenProgram& in_stream(int stream) {
    stream_ = stream;
    return *this;
  }

  WrittenProgram& copy_in(std::uint64_t bytes, const char* from = "pageable") {
    return add("copies", {{"bytes", bytes}, {"from", from}, {"to", "device"}});
  }

  // Each is launched that many times. Only the first has a bank conflict.
  WrittenProgram& conflicted_sums(int times, int blocks = 132) { return row_sums("row_sums.sass", times, blocks); }
  WrittenProgram& padded_sums(int times) { return row_sums("row_sums_padded.sass", times, 132); }

  WrittenProgram& tiny_launches(int times, bool in_graph = false) {
    for (int each = 0; each < times; ++each) {
      nlohmann::json launch = launch_of("copy", "waste.sass", 1, "01000000");
      if (in_graph) launch.update({{"graph", true}, {"waits", nlohmann::json::array({id_ - 1})}});
      add("launches", launch);
    }
    return *this;
  }

  WrittenProgram& library_call(double microseconds) {
    return add("library_calls", {{"name", "gemm"}, {"library", "cuBLAS"}, {"estimated_microseconds", microseconds}});
  }

  /// As program.json.
  void write(const Shell& shell) const {
    for (const char* code :
         {"examples/row_sums.sass", "examples/row_sums_padded.sass", "tests/report/data/waste.sass"}) {
      shell.write(std::filesystem::path(code).filename(), contents_of(std::filesystem::path(SMSP_SOURCE_DIR) / code));
    }
    shell.write("program.json", capture_.dump());
  }

 private:
  /// The kernel takes two pointers and a number.
  static nlohmann::json launch_of(const char* kernel, const char* code, int blocks, const std::string& number) {
    return {{"kernel", kernel},
            {"code", code},
            {"grid", {blocks, 1, 1}},
            {"block", {256, 1, 1}},
            {"dynamic_shared_bytes", 4224},
            {"parameters", "00000000007f000000000010007f0000" + number}};
  }

  WrittenProgram& row_sums(const char* code, int times, int blocks) {
    for (int each = 0; each < times; ++each) add("launches", launch_of("row_sums", code, blocks, "00010000"));
    return *this;
  }

  WrittenProgram& add(const char* list, nlohmann::json entry) {
    entry.update({{"id", id_++}, {"stream", stream_}});
    capture_[list].push_back(std::move(entry));
    return *this;
  }

  nlohmann::json capture_ = {{"version", 1}, {"gpu", "NVIDIA H100 80GB HBM3"}, {"launches", nlohmann::json::array()}};
  int id_ = 1;
  int stream_ = 0;
};
