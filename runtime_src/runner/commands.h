#ifndef TVM_RUNNER_COMMANDS_H_
#define TVM_RUNNER_COMMANDS_H_

#include <string>
#include <vector>

#include "failure.h"

namespace runner {

struct Options {
  std::string model;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string function = "main";
  bool on_opencl = false;
  int repeat = 1;
  int port = 9090;
  bool attached = false;
};

void Run(const Options& options);

[[noreturn]] void Serve(const Options& options);

/*! \brief Waits on standard input, and ends this process if it closed: adb passes no signal. */
void ExitIfCallerLeft();

/*! \brief The same, from now on, in a thread. So the process must not fork afterwards. */
void ExitWithCaller();

/*! \brief Prints it on standard error, each line after "tvm_runner: ". */
void Report(const Failure& failure);

}  // namespace runner

#endif  // TVM_RUNNER_COMMANDS_H_
