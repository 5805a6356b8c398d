#include "program/record/server.hpp"

#include <cstring>

#include "program/record/questions.hpp"
#include "support/error.hpp"

namespace smsp::record {

Server::Server(const std::filesystem::path& socket_file, Answer answer) {
  const sockaddr_un address = socket_address(socket_file);
  if (socket_file != address.sun_path) {
    throw InputError({socket_file}, "is too long a name for a socket; set TMPDIR to a folder with a shorter one");
  }
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(socket_, SOMAXCONN) != 0) {
    const std::string cause = std::strerror(errno);
    close(socket_);
    throw InputError({socket_file}, "cannot be made: " + cause);
  }
  thread_ = std::thread([this, answer = std::move(answer)] { serve(answer); });
}

Server::~Server() {
  shutdown(socket_, SHUT_RDWR);  // which makes accept fail
  thread_.join();
  close(socket_);
}

void Server::serve(const Answer& answer) const {
  for (;;) {
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0 && errno == EINTR) continue;
    if (connection < 0) return;
    try {
      send_message(connection, {{"answer", answer(receive_message(connection))}});
    } catch (const std::exception& error) {
      send_message(connection, {{"error", error.what()}});
    }
    close(connection);
  }
}

}  // namespace smsp::record
