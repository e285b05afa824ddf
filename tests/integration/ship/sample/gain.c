#include <dlfcn.h>
#include <gain.h>

int gain_apply(int sample) { return 3 * sample; }

#if USE_DRIVER
void* gain_driver(void) { return dlopen("libOpenCL.so", RTLD_NOW); }
#endif
