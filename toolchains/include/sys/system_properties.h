#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/cdefs.h>

#define PROP_VALUE_MAX 92

__BEGIN_DECLS

int __system_property_get(const char*, char*);
int __system_property_set(const char*, const char*);

__END_DECLS
