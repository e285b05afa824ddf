#pragma once

#include <sys/cdefs.h>

#if defined(__aarch64__)
#define __JUMP_WORDS 32
#elif defined(__arm__)
#define __JUMP_WORDS 64
#elif defined(__i386__)
#define __JUMP_WORDS 10
#else
#define __JUMP_WORDS 11
#endif
typedef long jmp_buf[__JUMP_WORDS];
typedef long sigjmp_buf[__JUMP_WORDS + 1];
#undef __JUMP_WORDS

__BEGIN_DECLS

int setjmp(jmp_buf) __attribute__((__returns_twice__));
int _setjmp(jmp_buf) __attribute__((__returns_twice__));
int sigsetjmp(sigjmp_buf, int) __attribute__((__returns_twice__));
__NORETURN void longjmp(jmp_buf, int);
__NORETURN void _longjmp(jmp_buf, int);
__NORETURN void siglongjmp(sigjmp_buf, int);

__END_DECLS

#define setjmp(buffer) setjmp(buffer)
