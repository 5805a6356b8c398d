// Any text is either refused with an InputError, or is a capture whose code and data lie inside its folder.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "program/capture/capture.hpp"
#include "sass/input/process.hpp"

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kInside = "mine";

/// A capture's folder with every kind of link, beside files that it must not reach. Names are one letter long, so that
/// the fuzzer soon finds them.
class Folders {
 public:
  Folders() {
    for (const char* folder : {"c/d", "cc"}) fs::create_directories(scratch_.folder() / folder);
    for (const char* file : {"c/f", "c/d/f"}) std::ofstream(scratch_.folder() / file) << kInside;
    for (const char* file : {"f", "cc/f"}) std::ofstream(scratch_.folder() / file) << "leak";
    const auto link = [&](const char* name, const fs::path& target) { fs::create_symlink(target, capture() / name); };
    link("u", "..");
    link("o", "../f");
    link("s", "../cc");
    link("a", scratch_.folder());
    link("i", "d/f");
    link("l", "l");
    link("n", "nothing");
    link("d/u", "..");
    link("d/o", "../o");
  }

  [[nodiscard]] fs::path capture() const { return scratch_.folder() / "c"; }

 private:
  smsp::ScratchFolder scratch_{"fuzz"};
};

void check(const smsp::Content& content) {
  if (content && !content->empty() && *content != kInside) std::abort();
}

void read(std::string_view text) try {
  static const Folders kFolders;
  const smsp::Capture capture = smsp::parse_capture(text, kFolders.capture() / "capture.json");
  for (const smsp::CapturedLaunch& captured : capture.launches) {
    std::string code(kInside);
    std::ifstream(captured.code) >> code;
    if (code != kInside) std::abort();
    for (const smsp::Buffer& buffer : captured.launch.buffers) check(buffer.content);
    for (const smsp::ConstantWrite& write : captured.launch.constants) check(write.content);
  }
  for (const smsp::LibraryCall& call : capture.library_calls) {
    for (const smsp::Buffer& buffer : call.buffers) check(buffer.content);
  }
} catch (const smsp::InputError&) {
  return;
}

std::string capture_naming(const std::string& code, const std::string& content) {
  const nlohmann::json buffer = {{"address", 0}, {"bytes", kInside.size()}, {"content", content}};
  const nlohmann::json launch = {{"kernel", "k"}, {"code", code},     {"grid", {1}},
                                 {"block", {1}},  {"parameters", ""}, {"buffers", nlohmann::json::array({buffer})}};
  return nlohmann::json{{"version", 1}, {"launches", nlohmann::json::array({launch})}}.dump(
      -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Each byte picks one part of the path.
std::string path_spelt_by(std::string_view text) {
  static constexpr auto kParts =
      std::to_array<std::string_view>({"..", ".", "", "x", "c", "cc", "d", "f", "u", "o", "s", "a", "i", "l", "n"});
  std::string path;
  for (const unsigned char byte : text) path.append(kParts[byte % kParts.size()]).push_back('/');
  return path.substr(0, path.size() - 1);
}

}  // namespace

/// The input is read as a capture's JSON, as a path in one, and as the parts of a path.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t kMostParts = 8;
  const std::string text(reinterpret_cast<const char*>(data), size);
  read(text);
  for (const std::string& path : {text, path_spelt_by(text.substr(0, 1 + size % kMostParts))}) {
    read(capture_naming(path, "f"));
    read(capture_naming("f", path));
  }
  return 0;
}
