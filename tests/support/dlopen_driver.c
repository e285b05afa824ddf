// Opens libraries as an app does: in a namespace of its own, which sees only the public system
// libraries. The arguments are trials, each `FOLDER LIBRARY... --`. A trial runs in a new process,
// opens those of the earlier libraries that load, and prints one line about the last.
// No headers or start-up objects are needed.

typedef unsigned long long Flags;

struct ExtensionInfo {
  Flags flags;
  void* reserved_address;
  unsigned long reserved_size;
  int relro_fd, library_fd;
  long long library_fd_offset;
  void* library_namespace;
};

enum { kIsolated = 1, kUseNamespace = 0x200, kBindNow = sizeof(long) == 8 ? 2 : 0 };

void* android_create_namespace(const char* name, const char* ld_library_path,
                               const char* default_library_path, Flags type,
                               const char* permitted_path, void* parent);
int android_link_namespaces(void* from, void* to, const char* sonames);
void android_set_application_target_sdk_version(int level);
void* android_dlopen_ext(const char* name, int flags, const struct ExtensionInfo* info);
const char* dlerror(void);
int dprintf(int fd, const char* format, ...);
int fork(void);
int wait(int* status);
void _exit(int status);

static int IsEnd(const char* argument) { return argument[0] == '-'; }

static void Try(char** arguments) {
  static struct ExtensionInfo info = {kUseNamespace};
  android_set_application_target_sdk_version(28);
  info.library_namespace = android_create_namespace("app", 0, *arguments, kIsolated, 0, 0);
  android_link_namespaces(info.library_namespace, 0, "libc.so:libm.so:libdl.so:liblog.so");
  for (++arguments; !IsEnd(arguments[1]); ++arguments) {
    // A failed dlopen leaves Android 9's loader in a state that can abort the next one.
    if (!fork()) _exit(!android_dlopen_ext(*arguments, kBindNow, &info));
    int failed;
    wait(&failed);
    if (!failed) android_dlopen_ext(*arguments, kBindNow, &info);
  }
  dprintf(1, "%s\n", android_dlopen_ext(*arguments, kBindNow, &info) ? "loads" : dlerror());
}

// The loader passes the program's arguments to the functions in .init_array.
__attribute__((used)) static void Main(int count, char** arguments) {
  for (int index = 1; index < count; ++index) {
    if (!fork()) {
      Try(arguments + index);
      _exit(0);
    }
    int status;
    wait(&status);
    if (status) _exit(1);
    while (!IsEnd(arguments[index])) ++index;
  }
  _exit(0);
}

__attribute__((used, section(".preinit_array"))) static void (*entry)(int, char**) = Main;

void _start(void) { _exit(2); }
