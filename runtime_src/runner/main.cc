// The program behind `orchestrate run` and `orchestrate serve`.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "commands.h"
#include "runtime.h"

namespace runner {
namespace {

constexpr const char* kUsage =
    "usage: tvm_runner run MODEL [--input FILE.npy]... [--output FILE.npy]...\n"
    "                  [--function NAME] [--on cpu|opencl] [--repeat N] [--attached]\n"
    "       tvm_runner serve [--port N] [--attached]\n"
    "LD_LIBRARY_PATH must lead to libtvm_runtime.so.\n"
    "With --attached, it exits when its standard input closes.";

int ParseNumber(const std::string& text, long lowest, long highest) {
  char* end;
  const long number = std::strtol(text.c_str(), &end, 10);
  if (text.empty() || *end != '\0' || number < lowest || number > highest) {
    throw Failure{kWrongInput, kUsage};
  }
  return static_cast<int>(number);
}

void SetOption(const std::string& name, const std::string& value, Options* options) {
  if (name == "--input") {
    options->inputs.push_back(value);
  } else if (name == "--output") {
    options->outputs.push_back(value);
  } else if (name == "--function") {
    options->function = value;
  } else if (name == "--on" && (value == "cpu" || value == "opencl")) {
    options->on_opencl = value == "opencl";
  } else if (name == "--repeat") {
    options->repeat = ParseNumber(value, 1, INT_MAX);
  } else if (name == "--port") {
    options->port = ParseNumber(value, 0, 65535);
  } else {
    throw Failure{kWrongInput, kUsage};
  }
}

void Main(int argc, char** argv) {
  const std::string command = argc > 1 ? argv[1] : "";
  Options options;
  for (int i = 2; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "--attached") {
      options.attached = true;
    } else if (!word.starts_with("--") && options.model.empty()) {
      options.model = word;
    } else if (++i < argc) {
      SetOption(word, argv[i], &options);
    } else {
      throw Failure{kWrongInput, kUsage};
    }
  }
  if (command != (options.model.empty() ? "serve" : "run")) throw Failure{kWrongInput, kUsage};
  if (options.attached && command == "run") ExitWithCaller();
  LoadRuntime();
  command == "run" ? Run(options) : Serve(options);
}

}  // namespace

void ExitIfCallerLeft() {
  char byte;
  const ssize_t count = read(STDIN_FILENO, &byte, 1);
  if (count == 0 || (count < 0 && errno != EINTR)) _exit(kFailed);
}

void ExitWithCaller() {
  const auto watch = [](void*) -> void* {
    while (true) ExitIfCallerLeft();
  };
  pthread_t thread;
  errno = pthread_create(&thread, nullptr, watch, nullptr);
  if (errno != 0) throw SystemFailure("start", "a thread");
}

void Report(const Failure& failure) {
  const std::string& text = failure.message;
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    std::fprintf(stderr, "tvm_runner: %s\n", text.substr(start, end - start).c_str());
  }
}

}  // namespace runner

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    runner::Main(argc, argv);
  } catch (const runner::Failure& failure) {
    runner::Report(failure);
    return failure.status;
  } catch (const std::bad_alloc&) {
    runner::Report({runner::kFailed, "out of memory"});
    return runner::kFailed;
  }
  return 0;
}
