#pragma once

#include <linux/time.h>
#include <sys/select.h>
#include <sys/types.h>

__BEGIN_DECLS

int gettimeofday(struct timeval*, struct timezone*);
int getitimer(int, struct itimerval*);
int setitimer(int, const struct itimerval*, struct itimerval*);
int utimes(const char*, const struct timeval[2]);

__END_DECLS
