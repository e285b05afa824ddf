#pragma once

#include <bits/getopt.h>
#include <bits/seek.h>
#include <stddef.h>
#include <sys/select.h>
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4

#define _POSIX_VERSION 200809L
#define _POSIX_MAPPED_FILES _POSIX_VERSION
#define _POSIX_MONOTONIC_CLOCK _POSIX_VERSION
#define _POSIX_THREADS _POSIX_VERSION
#define _POSIX_TIMERS _POSIX_VERSION

#define _SC_ARG_MAX 0
#define _SC_CLK_TCK 6
#define _SC_OPEN_MAX 11
#define _SC_IOV_MAX 38
#define _SC_PAGESIZE 39
#define _SC_PAGE_SIZE 40
#define _SC_THREAD_STACK_MIN 76
#define _SC_NPROCESSORS_CONF 96
#define _SC_NPROCESSORS_ONLN 97
#define _SC_PHYS_PAGES 98
#define _SC_AVPHYS_PAGES 99
#define _SC_LEVEL1_DCACHE_SIZE 146
#define _SC_LEVEL1_DCACHE_LINESIZE 148
#define _SC_LEVEL2_CACHE_SIZE 149
#define _SC_LEVEL3_CACHE_SIZE 152
#define _PC_NAME_MAX 4
#define _PC_PATH_MAX 5

#define TEMP_FAILURE_RETRY(call)                \
  __extension__({                               \
    __typeof__(call) __result;                  \
    do {                                        \
      __result = (call);                        \
    } while (__result == -1 && errno == EINTR); \
    __result;                                   \
  })

__BEGIN_DECLS

extern char** environ;

long sysconf(int);
long pathconf(const char*, int);
int getpagesize(void);
int gethostname(char*, size_t);
long syscall(long, ...);
#if __ANDROID_API__ >= 28
int getentropy(void*, size_t);
#endif

pid_t fork(void);
pid_t vfork(void) __attribute__((__returns_twice__));
__NORETURN void _exit(int);
int execl(const char*, const char*, ...);
int execlp(const char*, const char*, ...);
int execv(const char*, char* const*);
int execvp(const char*, char* const*);
int execve(const char*, char* const*, char* const*);
pid_t getpid(void);
pid_t getppid(void);
pid_t gettid(void);
pid_t getpgid(pid_t);
int setpgid(pid_t, pid_t);
pid_t setsid(void);
uid_t getuid(void);
uid_t geteuid(void);
gid_t getgid(void);
gid_t getegid(void);
unsigned int alarm(unsigned int);
unsigned int sleep(unsigned int);
int usleep(useconds_t);
int pause(void);
int nice(int);

ssize_t read(int, void*, size_t);
ssize_t write(int, const void*, size_t);
int close(int);
int dup(int);
int dup2(int, int);
int dup3(int, int, int);
int pipe(int[2]);
int isatty(int);
int fsync(int);
int fdatasync(int);
#ifdef __USE_GNU
int pipe2(int[2], int);
#endif

off_t lseek(int, off_t, int) __OFFSET64(lseek64);
ssize_t pread(int, void*, size_t, off_t) __OFFSET64(pread64);
ssize_t pwrite(int, const void*, size_t, off_t) __OFFSET64(pwrite64);
int truncate(const char*, off_t) __OFFSET64(truncate64);
int ftruncate(int, off_t) __OFFSET64(ftruncate64);
off64_t lseek64(int, off64_t, int);
ssize_t pread64(int, void*, size_t, off64_t);
ssize_t pwrite64(int, const void*, size_t, off64_t);
int truncate64(const char*, off64_t);
int ftruncate64(int, off64_t);

int access(const char*, int);
int faccessat(int, const char*, int, int);
int chdir(const char*);
int fchdir(int);
char* getcwd(char*, size_t);
int chown(const char*, uid_t, gid_t);
int fchown(int, uid_t, gid_t);
int link(const char*, const char*);
int symlink(const char*, const char*);
ssize_t readlink(const char*, char*, size_t);
int unlink(const char*);
int unlinkat(int, const char*, int);
int rmdir(const char*);

__END_DECLS
