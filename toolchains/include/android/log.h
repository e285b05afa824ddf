#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

typedef enum android_LogPriority {
  ANDROID_LOG_UNKNOWN,
  ANDROID_LOG_DEFAULT,
  ANDROID_LOG_VERBOSE,
  ANDROID_LOG_DEBUG,
  ANDROID_LOG_INFO,
  ANDROID_LOG_WARN,
  ANDROID_LOG_ERROR,
  ANDROID_LOG_FATAL,
  ANDROID_LOG_SILENT
} android_LogPriority;

int __android_log_write(int, const char*, const char*);
int __android_log_print(int, const char*, const char*, ...) __PRINTF(3, 4);
int __android_log_vprint(int, const char*, const char*, va_list) __PRINTF(3, 0);
__NORETURN void __android_log_assert(const char*, const char*, const char*, ...) __PRINTF(3, 4);

__END_DECLS
