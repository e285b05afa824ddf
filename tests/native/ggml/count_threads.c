// count_threads MODEL: runs it with the library's defaults on two cores, on one, and on two again.
// Prints how many threads each run started. With WHISPER, the model is a voice detector.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

static int started;

int pthread_create(pthread_t* thread, const pthread_attr_t* settings, void* (*work)(void*),
                   void* data) {
  __typeof__(pthread_create)* real = dlsym(RTLD_NEXT, "pthread_create");
  ++started;
  return real(thread, settings, work, data);
}

#ifdef WHISPER
#include "whisper.h"

static void* Load(const char* path) {
  return whisper_vad_init_from_file_with_params(path, whisper_vad_default_context_params());
}

static bool Run(void* context) {
  static const float one_window[512];
  return whisper_vad_detect_speech(context, one_window, 512);
}
#else
#include "llama.h"

static void* Load(const char* path) {
  return llama_init_from_model(llama_model_load_from_file(path, llama_model_default_params()),
                               llama_context_default_params());
}

static bool Run(void* context) {
  llama_token token = 1;
  return llama_decode(context, llama_batch_get_one(&token, 1)) == 0;
}
#endif

int main(int count, char** words) {
  void* context = Load(words[1]);
  cpu_set_t all, some;
  sched_getaffinity(0, sizeof(all), &all);
  for (int run = 0; run < 3; ++run) {
    CPU_ZERO(&some);
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&some) < 2 - run % 2; ++core) {
      if (CPU_ISSET(core, &all)) CPU_SET(core, &some);
    }
    started = 0;
    if (sched_setaffinity(0, sizeof(some), &some) != 0 || !Run(context)) return 1;
    printf("%d ", started);
  }
  return 0;
}
