#pragma once

#include <stdarg.h>
#include <sys/cdefs.h>

#define LOG_EMERG 0
#define LOG_ALERT 1
#define LOG_CRIT 2
#define LOG_ERR 3
#define LOG_WARNING 4
#define LOG_NOTICE 5
#define LOG_INFO 6
#define LOG_DEBUG 7
#define LOG_PID 1
#define LOG_USER 8

__BEGIN_DECLS

void openlog(const char*, int, int);
void closelog(void);
void syslog(int, const char*, ...) __PRINTF(2, 3);
void vsyslog(int, const char*, va_list) __PRINTF(2, 0);

__END_DECLS
