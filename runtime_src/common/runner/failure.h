#ifndef RUNNER_FAILURE_H_
#define RUNNER_FAILURE_H_

#include <cerrno>
#include <cstring>
#include <string>

namespace runner {

/*! \brief The exit codes are those of `orchestrate`. */
enum Status { kWrongInput = 2, kFailed = 3 };

struct Failure {
  Status status;
  std::string message;
};

inline Failure SystemFailure(const char* action, const std::string& object,
                             Status status = kFailed) {
  const char* reason = std::strerror(errno);
  return {status, std::string("cannot ") + action + " " + object + ": " + reason};
}

}  // namespace runner

#endif  // RUNNER_FAILURE_H_
