// threads FOLDER STEP...: runs parallel loops on a phone whose /sys/devices/system/cpu is FOLDER.
// A step is allow=MASK, configure=MODE,COUNT[,CORE]..., loop, or stress.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <unistd.h>

#include "calls.h"

typedef struct {
  void* sync_handle;
  int32_t num_task;
} Group;
int TVMBackendParallelLaunch(int (*)(int, Group*, void*), void*, int);
int TVMBackendParallelBarrier(int, Group*);

enum { kMostTasks = 64 };
static const char* folder;
static unsigned char allowed = 0xff;
static __thread unsigned char bound_to;

FILE* fopen(const char* path, const char* mode) {
  static const char kCpus[] = "/sys/devices/system/cpu";
  char moved[4096];
  if (strncmp(path, kCpus, strlen(kCpus)) == 0) {
    snprintf(moved, sizeof moved, "%s%s", folder, path + strlen(kCpus));
    path = moved;
  }
  const int file = open(path, O_RDONLY);
  return file < 0 ? NULL : fdopen(file, mode);
}

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t* set) {
  memset(set, 0, size);
  memcpy(set, &allowed, 1);
  return 0;
}

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t* set) {
  if (thread != 0) abort();
  memcpy(&bound_to, set, 1);
  return 0;
}

typedef struct {
  int count;
  unsigned char places[kMostTasks];
  int values[kMostTasks], sums[kMostTasks];
} Loop;

static int add_one(int task, Group* group, void* number) {
  __atomic_fetch_add((int*)number, 1, __ATOMIC_RELAXED);
  return 0;
}

// Ends only if all tasks run at the same time.
static int add_up(int task, Group* group, void* closure) {
  Loop* loop = closure;
  if (task == 0) loop->count = group->num_task;
  loop->places[task] = bound_to;
  for (int round = 0; round < 2; ++round) {
    if (TVMBackendParallelLaunch(add_one, &loop->values[task], 0) != 0) return -1;
    TVMBackendParallelBarrier(task, group);
    for (int i = 0; i < group->num_task; ++i) loop->sums[task] += loop->values[i];
    TVMBackendParallelBarrier(task, group);
  }
  return 0;
}

static int fail_in_the_last(int task, Group* group, void* closure) {
  if (task < group->num_task - 1) return TVMBackendParallelBarrier(task, group);
  TVMFFIErrorSetRaisedFromCStr("ValueError", "the last task");
  return -1;
}

static Loop checked_loop(void) {
  Loop loop = {0};
  if (TVMBackendParallelLaunch(add_up, &loop, 0) != 0) exit(3);
  for (int i = 0; i < loop.count; ++i) {
    if (loop.sums[i] != 3 * loop.count) exit(4);
  }
  return loop;
}

// The pauses are about as long as a worker waits before it sleeps.
static void* stress(void* unused) {
  for (int i = 0; i < 30; ++i) {
    checked_loop();
    TVMFFIObjectHandle error = NULL;
    if (TVMBackendParallelLaunch(fail_in_the_last, NULL, 0) == 0) exit(5);
    TVMFFIErrorMoveFromRaised(&error);
    if (error == NULL) exit(6);
    TVMFFIObjectDecRef(error);
    usleep(300 * i);
  }
  return NULL;
}

static void configure(char* text) {
  const int mode = atoi(strtok(text, ",")), count = atoi(strtok(NULL, ","));
  Any cores[kMostTasks];
  int size = 0;
  for (char* core; (core = strtok(NULL, ","));) cores[size++] = TEXT(core);
  const Any list = call(global("ffi.Array"), cores, size);
  GLOBAL("runtime.config_threadpool", INT(mode), INT(count), list);
}

int main(int argc, char** argv) {
  folder = argv[1];
  for (int i = 2; i < argc; ++i) {
    if (strncmp(argv[i], "allow=", 6) == 0) {
      allowed = strtol(argv[i] + 6, NULL, 16);
    } else if (strncmp(argv[i], "configure=", 10) == 0) {
      configure(argv[i] + 10);
    } else if (strcmp(argv[i], "stress") == 0) {
      pthread_t other;
      pthread_create(&other, NULL, stress, NULL);
      stress(NULL);
      pthread_join(other, NULL);
    } else {
      const Loop loop = checked_loop();
      for (int task = 0; task < loop.count; ++task) printf("%02x ", loop.places[task]);
      printf("\n");
    }
  }
  return 0;
}
