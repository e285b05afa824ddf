// Accepts TVM's RPC clients on loopback. Each that has the key gets a process and a folder of its
// own, so that neither a crash nor a file outlives its session.
#include <arpa/inet.h>
#include <dirent.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "commands.h"
#include "lobby.h"
#include "runtime.h"

namespace runner {
namespace {

int Listen(int port, const std::string& key) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  sockaddr* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (listener < 0 || bind(listener, generic, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, generic, &size) != 0) {
    throw SystemFailure("listen on port", std::to_string(port));
  }
  // Standard output reaches only whoever started the server; a command line is there for all.
  std::printf("listening on 127.0.0.1:%d for the key %s\n", ntohs(address.sin_port), key.c_str());
  return listener;
}

/*! \brief Runs `work` in a new process. */
template <typename Work>
pid_t Spawn(Work work) {
  const pid_t child = fork();
  if (child < 0) std::perror("cannot start a session");
  if (child != 0) return child;
  try {
    work();
  } catch (const Failure& failure) {
    std::fprintf(stderr, "dropped a client: %s\n", failure.message.c_str());
  }
  _exit(0);
}

void RemoveFolder(const std::string& folder) {
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) unlink((folder + "/" + entry->d_name).c_str());
    closedir(listing);
  }
  rmdir(folder.c_str());
}

void Supervise(int client, const Value& server_loop, bool attached) {
  signal(SIGCHLD, SIG_DFL);
  char folder[] = "session-XXXXXX";
  if (mkdtemp(folder) == nullptr) throw SystemFailure("make", "a folder for its files");
  const pid_t session = Spawn([&] {
    if (attached) ExitWithCaller();
    if (chdir(folder) != 0) throw SystemFailure("enter", folder);
    const int yes = 1;
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
    Welcome(client);
    std::printf("a client connected\n");
    server_loop({int64_t{client}});
  });
  close(client);
  int status = 0;
  if (session > 0) waitpid(session, &status, 0);
  RemoveFolder(folder);
  if (WIFSIGNALED(status)) {
    std::fprintf(stderr, "a session crashed: %s\n", strsignal(WTERMSIG(status)));
  } else {
    std::printf("a client left\n");
  }
}

}  // namespace

void Serve(const Options& options) {
  const Value server_loop = Global("rpc", "ServerLoop");
  signal(SIGPIPE, SIG_IGN);
  signal(SIGCHLD, SIG_IGN);  // leaves no zombies
  const std::string key = NewKey();
  const int listener = Listen(options.port, key);
  Lobby lobby(key);
  while (true) {
    std::vector<pollfd> events{{listener, POLLIN, 0},
                               {options.attached ? STDIN_FILENO : -1, POLLIN, 0}};
    for (const int client : lobby.Sockets()) events.push_back({client, POLLIN, 0});
    if (poll(events.data(), events.size(), -1) < 0) continue;
    if (events[1].revents != 0) ExitIfCallerLeft();
    for (size_t i = 2; i < events.size(); ++i) {
      const int client = events[i].fd;
      if (events[i].revents == 0 || !lobby.Admits(client)) continue;
      Spawn([&] {
        close(listener);
        for (const int other : lobby.Sockets()) close(other);
        Supervise(client, server_loop, options.attached);
      });
      close(client);
    }
    if (events[0].revents != 0) lobby.Accept(listener);
  }
}

}  // namespace runner
