#include "program/record/server.hpp"

#include <poll.h>

#include <chrono>
#include <cstring>
#include <list>
#include <vector>

#include "smsp/cancel.hpp"
#include "support/error.hpp"

namespace smsp::record {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kIdleAfter(1000);

struct Client {
  explicit Client(int socket) : channel(socket) {}

  Channel channel;
  std::unique_ptr<Conversation> conversation;
  Clock::time_point heard_at = Clock::now();
};

/// Returns false once the other side has gone.
bool attend(Client& client, bool has_asked) try {
  if (has_asked) {
    const nlohmann::json question = client.channel.receive();
    nlohmann::json reply;
    try {
      reply = client.conversation->reply_to(question);
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    if (!reply.is_null()) client.channel.send(reply);
  } else if (Clock::now() - client.heard_at >= kIdleAfter) {
    client.conversation->idle();
  } else {
    return true;
  }
  client.heard_at = Clock::now();
  return true;
} catch (const std::exception&) {
  return false;
}

}  // namespace

Server::Server(const std::filesystem::path& socket_file, Start start) {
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
  thread_ = std::jthread([this, start = std::move(start)](std::stop_token stop) {
    const CancelOn cancel(std::move(stop));
    serve(start);
  });
}

void Server::finish() {
  shutdown(socket_, SHUT_RDWR);  // which makes accept fail
  if (thread_.joinable()) thread_.join();
}

Server::~Server() {
  thread_.request_stop();
  finish();
  close(socket_);
}

void Server::serve(const Start& start) {
  std::list<Client> clients;
  std::uint64_t questions = 0;
  for (bool is_open = true; is_open;) {
    std::vector<pollfd> sockets;
    for (const Client& client : clients) sockets.push_back({client.channel.socket(), POLLIN});
    sockets.push_back({socket_, POLLIN});
    if (poll(sockets.data(), sockets.size(), kIdleAfter.count()) < 0) continue;
    auto polled = sockets.begin();
    for (auto client = clients.begin(); client != clients.end(); ++polled) {
      open_question_ = ++questions;
      const bool stays = attend(*client, polled->revents != 0);
      open_question_ = 0;
      if (!stays) client->conversation->end();
      client = stays ? std::next(client) : clients.erase(client);
    }
    if (polled->revents == 0) continue;
    const int connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
    is_open = connection >= 0 || errno == EINTR;
    if (connection < 0) continue;
    Client& client = clients.emplace_back(connection);
    client.conversation = start(client.channel);
  }
  for (Client& client : clients) {
    // A process that has ended may have left questions that need no reply.
    pollfd socket{client.channel.socket(), POLLIN};
    while (poll(&socket, 1, 0) > 0 && (socket.revents & POLLHUP) != 0 && attend(client, true)) continue;
    client.conversation->end();
  }
}

}  // namespace smsp::record
