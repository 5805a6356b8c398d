// Listens for the recorders while the program runs.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <thread>

namespace smsp::record {

/// Answers one question at a time, on a thread of its own, for as long as it lives.
class Server {
 public:
  using Answer = std::function<nlohmann::json(const nlohmann::json& question)>;

  /// Throws InputError.
  Server(const std::filesystem::path& socket_file, Answer answer);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

 private:
  void serve(const Answer& answer) const;

  int socket_;
  std::thread thread_;
};

}  // namespace smsp::record
