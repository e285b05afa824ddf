// Opens the runtime as an app does and starts its threads. Prints each signal whose handler that
// changed, and what the runtime sent to logcat.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <tvm/ffi/c_api.h>

enum { kSignals = 32 };

int __android_log_write(int priority, const char* tag, const char* text) {
  return printf("logcat %d %s %s\n", priority, tag, text);
}

static void* handler_of(int signal) {
  struct sigaction action = {0};
  sigaction(signal, NULL, &action);
  return (void*)action.sa_handler;
}

int main(void) {
  void* before[kSignals];
  for (int signal = 1; signal < kSignals; ++signal) before[signal] = handler_of(signal);

  void* runtime = dlopen("libtvm_runtime.so", RTLD_NOW);
  if (runtime == NULL) return 2;
  __typeof__(TVMFFIFunctionGetGlobal)* find = dlsym(runtime, "TVMFFIFunctionGetGlobal");
  __typeof__(TVMFFIFunctionCall)* call = dlsym(runtime, "TVMFFIFunctionCall");
  TVMFFIByteArray name = {"runtime.NumThreads", sizeof "runtime.NumThreads" - 1};
  TVMFFIObjectHandle function;
  TVMFFIAny threads = {0};
  if (find(&name, &function) != 0 || call(function, NULL, 0, &threads) != 0) return 3;

  for (int signal = 1; signal < kSignals; ++signal) {
    if (handler_of(signal) != before[signal]) printf("handler %d\n", signal);
  }
  printf("threads %d\n", (int)threads.v_int64);
  return 0;
}
