// Runs the built binary as a user would: from a shell, in a folder of its own.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

inline std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

struct Reply {
  int status = 0;
  std::string out;
  std::string err;
};

/// Its folder links to the repository's traces/, examples/, arch/ and validation/, and has smsp on the PATH. What
/// smsp keeps between runs goes with it.
class Shell {
 public:
  Shell() {
    std::string name = std::filesystem::temp_directory_path() / "smsp-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    root_ = name;
    std::filesystem::create_directory(path(""));
    for (const char* folder : {"traces", "examples", "arch", "validation"}) {
      std::filesystem::create_directory_symlink(std::filesystem::path(SMSP_SOURCE_DIR) / folder, path(folder));
    }
  }
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return root_ / "work" / name; }
  [[nodiscard]] std::string read(const std::string& name) const { return contents_of(path(name)); }
  void write(const std::string& name, const std::string& text) const { std::ofstream(path(name)) << text; }

  Reply run(const std::string& command) const {
    std::ofstream(root_ / "script") << "PATH='" SMSP_BINARY_DIR "':$PATH\n"
                                    << "export XDG_CACHE_HOME=" << root_ / "caches" << '\n'
                                    << command << '\n';
    const std::string line = "cd '" + path("").string() + "' && bash ../script </dev/null >../out 2>../err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), contents_of(root_ / "out"), contents_of(root_ / "err")};
  }

 private:
  std::filesystem::path root_;
};
