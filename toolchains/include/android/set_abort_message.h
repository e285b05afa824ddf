#pragma once

#include <sys/cdefs.h>

__BEGIN_DECLS

void android_set_abort_message(const char*);

__END_DECLS
