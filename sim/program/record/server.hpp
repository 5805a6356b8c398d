// Listens for the stand-in runtime while the program runs.
#pragma once

#include <filesystem>
#include <thread>

#include "program/record/answers.hpp"

namespace smsp::record {

/// Answers one question at a time, on a thread of its own, for as long as it lives.
class Server {
 public:
  /// Throws InputError.
  Server(const std::filesystem::path& socket_file, Answers& answers);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

 private:
  void serve(Answers& answers) const;

  int socket_;
  std::thread thread_;
};

}  // namespace smsp::record
