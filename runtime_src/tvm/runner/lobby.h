// Where TVM's RPC clients wait until they have sent the server's key.
#ifndef TVM_RUNNER_LOBBY_H_
#define TVM_RUNNER_LOBBY_H_

#include <string>
#include <vector>

namespace runner {

/*! \brief 128 random bits, in hexadecimal. */
std::string NewKey();

/*! \brief It never waits for a client, and makes room by dropping the one that came first. */
class Lobby {
 public:
  explicit Lobby(const std::string& key) : expected_("client:" + key) {}

  void Accept(int listener);

  std::vector<int> Sockets() const;

  /*!
   * \brief Reads what has come of a client's greeting, and nothing after it.
   * \return Whether that completes the right key. If so, the socket is now the caller's.
   */
  bool Admits(int socket);

 private:
  struct Client {
    int socket;
    std::string greeting;
  };
  using Position = std::vector<Client>::iterator;

  bool IsRight(const std::string& key) const;
  void Drop(Position client);
  void Refuse(Position client, const char* reason);

  std::string expected_;
  std::vector<Client> clients_;
  double next_report_ = 0;
};

/*! \brief Answers the greeting of a client that was admitted. */
void Welcome(int socket);

}  // namespace runner

#endif  // TVM_RUNNER_LOBBY_H_
