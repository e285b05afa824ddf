#pragma once

#include <linux/auxvec.h>
#include <linux/elf.h>
#include <sys/cdefs.h>
