/* System calls go by the kernel's __NR_ names; these few also have their SYS_ name. */
#pragma once

#include <asm/unistd.h>

#define SYS_futex __NR_futex
#define SYS_getcpu __NR_getcpu
#define SYS_getpid __NR_getpid
#define SYS_getrandom __NR_getrandom
#define SYS_gettid __NR_gettid
#define SYS_mbind __NR_mbind
#define SYS_memfd_create __NR_memfd_create
#define SYS_rt_sigprocmask __NR_rt_sigprocmask
#define SYS_sched_getaffinity __NR_sched_getaffinity
#define SYS_sched_setaffinity __NR_sched_setaffinity
#define SYS_set_mempolicy __NR_set_mempolicy
#define SYS_tgkill __NR_tgkill
