// Listens for the recorders while the program runs.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <thread>

#include "program/record/channel.hpp"

namespace smsp::record {

/// smsp's side of one connection.
class Conversation {
 public:
  virtual ~Conversation() = default;

  /// Returns the last message of the reply. An exception becomes an {"error": MESSAGE}, and null is not sent.
  virtual nlohmann::json reply_to(const nlohmann::json& question) = 0;
  /// The other side has asked nothing for a second.
  virtual void idle() {}
  virtual void end() {}
};

/// Answers one question at a time, on a thread of its own.
class Server {
 public:
  using Start = std::function<std::unique_ptr<Conversation>(const Channel&)>;

  /// Throws InputError.
  Server(const std::filesystem::path& socket_file, Start start);
  /// Cancels the work in hand, unless `finish` has been called.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  /// Waits for the work in hand, and ends every conversation.
  void finish();

  /// The number of the question that is being answered, from 1, or 0 between two.
  [[nodiscard]] std::uint64_t open_question() const { return open_question_; }

 private:
  void serve(const Start& start);

  int socket_;
  std::atomic<std::uint64_t> open_question_ = 0;
  std::jthread thread_;
};

}  // namespace smsp::record
