// The start-up objects, and those parts of the headers that are code rather than declarations.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static int forks;
static sigjmp_buf interrupted;

__attribute__((constructor)) static void Construct(void) { puts("constructor"); }
__attribute__((destructor)) static void Destruct(void) { puts("destructor"); }
__attribute__((destructor(101))) static void DestructLast(void) { puts("last destructor"); }
static void AtExit(void) { puts("exit handler"); }
static void CountFork(void) { ++forks; }

static void OnSignal(int number, siginfo_t* info, void* context) {
  siglongjmp(interrupted, info->si_signo);
}

static void Processes(void) {
  CHECK(pthread_atfork(CountFork, NULL, NULL) == 0);
  pid_t child = fork();
  if (child == 0) _exit(42);
  int status;
  CHECK(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 42 && forks == 1);

  struct sigaction action = {.sa_sigaction = OnSignal, .sa_flags = SA_SIGINFO};
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
  if (sigsetjmp(interrupted, 1) != SIGUSR1) {
    raise(SIGUSR1);
    CHECK(!"the handler ran");
  }
}

static void Sets(void) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(1, &cpus);
  CPU_SET(31, &cpus);
  CPU_SET(31, &cpus);
  CPU_SET(CPU_SETSIZE, &cpus);
  CPU_CLR(1, &cpus);
  CPU_CLR(2, &cpus);
  CHECK(CPU_COUNT(&cpus) == 1 && CPU_ISSET(31, &cpus) && !CPU_ISSET(1, &cpus));
  CHECK(sched_getaffinity(0, sizeof(cpus), &cpus) != 0 || CPU_ISSET(sched_getcpu(), &cpus));

  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3);
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(ends[0], &readable);
  CHECK(select(ends[0] + 1, &readable, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &readable));
}

static void Files(void) {
  int file = open("file", O_CREAT | O_WRONLY, 0600);
  struct stat status;
  CHECK(ftruncate(file, 1234) == 0 && fstat(file, &status) == 0);
  CHECK(status.st_size == 1234 && S_ISREG(status.st_mode) && status.st_mtime > 1000000000);
  CHECK(opendir("file") == NULL && errno == ENOTDIR);
  CHECK(strtod_l("2.5", NULL, newlocale(LC_ALL_MASK, "C", NULL)) == 2.5);
}

int main(int count, char** arguments, char** environment) {
  CHECK(count == 2 && environment == environ);
  atexit(AtExit);
  Processes();
  Sets();
  Files();
  fprintf(stdout, "%s\n", arguments[1]);
  return 3;
}
