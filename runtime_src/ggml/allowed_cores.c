// ggml asks here before each graph. Its threads spin while they wait, so two on a core each waste
// the other's time. Android narrows an app's cores whenever it leaves the foreground.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <sched.h>

int threads_for_allowed_cores(int asked) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0 && CPU_COUNT(&allowed) < asked) {
    return CPU_COUNT(&allowed);
  }
#endif
  return asked;
}
