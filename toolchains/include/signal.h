#pragma once

#include <limits.h>
#include <linux/time.h>
#include <sys/types.h>

/* The kernel's header gives the numbers; its struct sigaction is not the C library's. */
#define sigaction __kernel_sigaction
#include <linux/signal.h>
#undef sigaction
#undef sa_handler
#undef sa_sigaction
#undef NSIG
#undef _NSIG
#undef SIGRTMIN
#undef SIGRTMAX

#define NSIG 65
#define _NSIG NSIG
#define SIGRTMIN __libc_current_sigrtmin()
#define SIGRTMAX __libc_current_sigrtmax()

typedef int sig_atomic_t;
typedef void (*sighandler_t)(int), (*sig_t)(int);

struct sigaction {
#ifdef __LP64__
  int sa_flags;
#endif
  union {
    sighandler_t sa_handler;
    void (*sa_sigaction)(int, siginfo_t*, void*);
  };
  sigset_t sa_mask;
#ifndef __LP64__
  int sa_flags;
#endif
  void (*sa_restorer)(void);
};

__BEGIN_DECLS

int __libc_current_sigrtmin(void);
int __libc_current_sigrtmax(void);

sighandler_t signal(int, sighandler_t);
int sigaction(int, const struct sigaction*, struct sigaction*);
int sigaltstack(const stack_t*, stack_t*);
int raise(int);
int kill(pid_t, int);
int killpg(int, int);
int pthread_kill(pthread_t, int);
int sigemptyset(sigset_t*);
int sigfillset(sigset_t*);
int sigaddset(sigset_t*, int);
int sigdelset(sigset_t*, int);
int sigismember(const sigset_t*, int);
int sigprocmask(int, const sigset_t*, sigset_t*);
int pthread_sigmask(int, const sigset_t*, sigset_t*);
int sigpending(sigset_t*);
int sigsuspend(const sigset_t*);
int sigwait(const sigset_t*, int*);

__END_DECLS
