// Like libOpenCL-pixel.so: it exports no OpenCL function, and hands out those of the library
// DRIVER only after it has been enabled.
#include <dlfcn.h>
#include <stddef.h>

static void* driver;

void enableOpenCL(void) { driver = dlopen(DRIVER, RTLD_NOW); }

void* loadOpenCLPointer(const char* name) { return driver ? dlsym(driver, name) : NULL; }
