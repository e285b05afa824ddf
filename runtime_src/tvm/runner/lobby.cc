#include "lobby.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "program.h"

namespace runner {
namespace {

constexpr int32_t kRpcMagic = 0xff271;
constexpr int32_t kRpcWrongKey = kRpcMagic + 2;
constexpr uint32_t kLongestKey = 4096;
constexpr size_t kMostWaiting = 512;

/*! \brief Each side starts with this, and then its key. */
struct GreetingHead {
  int32_t magic = kRpcMagic;
  uint32_t key_size = 0;
};

GreetingHead HeadOf(const std::string& greeting) {
  GreetingHead head;
  if (greeting.size() >= sizeof(head)) std::memcpy(&head, greeting.data(), sizeof(head));
  return head;
}

}  // namespace

std::string NewKey() {
  unsigned char bytes[16];
  const int random = open("/dev/urandom", O_RDONLY);
  if (random < 0 || read(random, bytes, sizeof(bytes)) != static_cast<ssize_t>(sizeof(bytes))) {
    throw SystemFailure("read", "/dev/urandom");
  }
  close(random);
  char key[2 * sizeof(bytes) + 1];
  for (size_t i = 0; i < sizeof(bytes); ++i) std::snprintf(key + 2 * i, 3, "%02x", bytes[i]);
  return key;
}

void Lobby::Accept(int listener) {
  const int socket = accept(listener, nullptr, nullptr);
  if (socket >= 0) {
    if (clients_.size() == kMostWaiting) Drop(clients_.begin());
    clients_.push_back({socket, {}});
  } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
    if (clients_.empty()) throw SystemFailure("accept", "a client");
    Drop(clients_.begin());
  }
}

std::vector<int> Lobby::Sockets() const {
  std::vector<int> sockets;
  for (const Client& client : clients_) sockets.push_back(client.socket);
  return sockets;
}

bool Lobby::Admits(int socket) {
  const Position client = std::find_if(clients_.begin(), clients_.end(),
                                       [&](const Client& each) { return each.socket == socket; });
  std::string& greeting = client->greeting;
  while (true) {
    const GreetingHead head = HeadOf(greeting);
    if (head.magic != kRpcMagic || head.key_size > kLongestKey) {
      Refuse(client, "it does not speak TVM's RPC protocol");
      return false;
    }
    const size_t missing = sizeof(head) + head.key_size - greeting.size();
    if (missing == 0) break;
    char piece[sizeof(head) + kLongestKey];
    const ssize_t count = recv(socket, piece, missing, MSG_DONTWAIT);
    if (count <= 0) {
      if (count == 0 || (errno != EAGAIN && errno != EINTR)) Drop(client);
      return false;
    }
    greeting.append(piece, count);
  }
  if (!IsRight(greeting.substr(sizeof(GreetingHead)))) {
    send(socket, &kRpcWrongKey, sizeof(kRpcWrongKey), MSG_DONTWAIT);
    Refuse(client, "it did not send this server's key");
    return false;
  }
  clients_.erase(client);
  return true;
}

bool Lobby::IsRight(const std::string& text) const {
  // TVM's client puts its options, such as a timeout, after a space.
  const std::string key = text.substr(0, text.find(' '));
  if (key.size() != expected_.size()) return false;
  // The time that this takes must not tell how much of a guess was right.
  volatile char difference = 0;
  for (size_t i = 0; i < key.size(); ++i) difference = difference | (key[i] ^ expected_[i]);
  return difference == 0;
}

void Lobby::Drop(Position client) {
  close(client->socket);
  clients_.erase(client);
}

void Lobby::Refuse(Position client, const char* reason) {
  Drop(client);
  // Once a second at most, so that no client can bury the log or fill its pipe.
  if (Milliseconds() < next_report_) return;
  next_report_ = Milliseconds() + 1000;
  std::fprintf(stderr, "refused a client: %s\n", reason);
}

void Welcome(int socket) {
  const GreetingHead head;
  if (send(socket, &head, sizeof(head), 0) != static_cast<ssize_t>(sizeof(head))) {
    throw SystemFailure("answer", "it");
  }
}

}  // namespace runner
