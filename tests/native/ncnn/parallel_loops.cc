// parallel_loops CORES CASE: prints how often each of eight steps has run when its loop ends.
// The case "bound" prints how many cores each thread may use, once ncnn was told to use one.

#include <dirent.h>
#include <signal.h>
#include <unistd.h>

#define NCNN_SIMPLEOMP 1
#include "cpu.cpp"
#include "simpleomp.cpp"

static int runs[8];

static void Plain(int first, int count) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < count; ++i) ++runs[first + i];
}

static void Nested(int first, int count) {
  if (count == 2) return Plain(first, count);
#pragma omp parallel for num_threads(2)
  for (int half = 0; half < 2; ++half) Nested(first + half * count / 2, count / 2);
}

static void Interrupted() {
  struct sigaction without_restart = {};
  without_restart.sa_handler = [](int) {};
  sigaction(SIGUSR1, &without_restart, nullptr);
  const pthread_t caller = pthread_self();
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 8; ++i) {
    if (!pthread_equal(caller, pthread_self())) {
      pthread_kill(caller, SIGUSR1);
      usleep(100000);
    }
    ++runs[i];
  }
}

static int Bound() {
  Plain(0, 8);  // The workers are running, and have not inherited the choice.
  ncnn::CpuSet one;
  one.enable(sched_getcpu());
  if (ncnn::set_cpu_thread_affinity(one) != 0) return 1;
  DIR* threads = opendir("/proc/self/task");
  while (const dirent* thread = readdir(threads)) {
    cpu_set_t allowed;
    const int id = atoi(thread->d_name);
    if (id && sched_getaffinity(id, sizeof(allowed), &allowed) == 0) {
      printf("%d", CPU_COUNT(&allowed));
    }
  }
  return 0;
}

int main(int, char** argv) {
  alarm(20);  // So that a hang fails.
  ncnn::get_cpu_count();
  g_cpucount = atoi(argv[1]);
  if (!strcmp(argv[2], "bound")) return Bound();
  if (!strcmp(argv[2], "plain")) Plain(0, 8);
  if (!strcmp(argv[2], "nested")) Nested(0, 8);
  if (!strcmp(argv[2], "interrupted")) Interrupted();
  for (int count : runs) printf("%d", count);
}
