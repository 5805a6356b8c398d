// A connection between a recorder and `smsp capture`. It carries messages, and the bytes that some of them announce.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace smsp::record {

inline sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

class Channel {
 public:
  /// Thrown when the other side has gone.
  struct Closed : std::runtime_error {
    Closed() : std::runtime_error("smsp capture has ended") {}
  };
  /// Thrown for bytes that are not this process's to read or write.
  struct BadAddress : std::runtime_error {
    BadAddress() : std::runtime_error("a call of CUDA names memory on the host that the program does not have") {}
  };

  explicit Channel(int connected) : socket_(connected) {}
  /// If nobody listens there, the first use throws Closed.
  explicit Channel(const std::string& path) : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_un address = socket_address(path);
    while (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 && errno == EINTR)
      continue;
  }
  ~Channel() { close(socket_); }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] int socket() const { return socket_; }

  void send_bytes(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) bytes = bytes.subspan(moved(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL)));
  }

  void receive_bytes(std::span<std::byte> bytes) const {
    while (!bytes.empty()) bytes = bytes.subspan(moved(recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL)));
  }

  /// As CBOR, whose strings may hold any bytes.
  void send(const nlohmann::json& message) const {
    std::vector<std::uint8_t> bytes(sizeof(std::uint32_t));
    nlohmann::json::to_cbor(message, bytes);
    const auto size = static_cast<std::uint32_t>(bytes.size() - sizeof(std::uint32_t));
    std::memcpy(bytes.data(), &size, sizeof size);
    send_bytes(std::as_bytes(std::span(bytes)));
  }

  [[nodiscard]] nlohmann::json receive() const {
    std::uint32_t size = 0;
    receive_bytes(std::as_writable_bytes(std::span(&size, 1)));
    std::vector<std::uint8_t> bytes(size);
    receive_bytes(std::as_writable_bytes(std::span(bytes)));
    return nlohmann::json::from_cbor(bytes);
  }

 private:
  static std::size_t moved(ssize_t count) {
    if (count > 0) return count;
    if (count < 0 && errno == EINTR) return 0;
    if (count < 0 && errno == EFAULT) throw BadAddress();
    throw Closed();
  }

  int socket_;
};

/// The answer in the last message of a reply. Throws std::runtime_error with smsp's words if it has none.
inline nlohmann::json answer_in(nlohmann::json reply) {
  if (reply.contains("error")) throw std::runtime_error(reply["error"].get<std::string>());
  return std::move(reply.at("answer"));
}

}  // namespace smsp::record
