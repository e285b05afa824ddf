// The C++ runtime at work. The first argument names the check.
#include <dlfcn.h>
#include <jni.h>

#include <atomic>
#include <charconv>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <thread>
#include <vector>

#include "check.h"

extern "C" const int assembled_answer;

namespace {

struct Counted {
  std::atomic<int>* count = nullptr;
  ~Counted() { ++*count; }
};

[[gnu::noinline]] void ThrowThrough(std::atomic<int>* unwound, int depth) {
  Counted guard{unwound};
  if (depth == 0) std::vector<int>().at(1) = 0;
  ThrowThrough(unwound, depth - 1);
}

void Exceptions() {
  std::atomic<int> unwound = 0;
  try {
    ThrowThrough(&unwound, 4);
  } catch (const std::logic_error&) {
    std::cout << "unwound " << unwound << "\n";
  }
}

void Plugin() {
  void* plugin = dlopen("libplugin.so", RTLD_NOW);
  CHECK(plugin);
  try {
    reinterpret_cast<void (*)(const char*)>(dlsym(plugin, "Throw"))("thrown");
  } catch (const std::exception& error) {
    std::cout << error.what() << "\n";
  }
  auto catches = reinterpret_cast<bool (*)(void (*)())>(dlsym(plugin, "Catches"));
  CHECK(catches([] { throw std::range_error("from the program"); }));
}

void Unload() {
  void* plugin = dlopen("libplugin.so", RTLD_NOW);
  CHECK(plugin);
  reinterpret_cast<void (*)()>(dlsym(plugin, "SayAtExit"))();
  dlclose(plugin);
  std::cout << "closed\n";
}

// The plugin calls a variadic JNIEnv method, which must reach this slot of the table.
void Jni() {
  JNINativeInterface table = {};
  table.CallIntMethodV = [](JNIEnv*, jobject, jmethodID, va_list arguments) {
    jint first = va_arg(arguments, jint);
    return first - va_arg(arguments, jint);
  };
  JNIEnv env = {&table};
  void* native = dlsym(dlopen("libplugin.so", RTLD_NOW), "Java_Sample_call");
  std::cout << reinterpret_cast<jint (*)(JNIEnv*, jobject, jmethodID)>(native)(&env, 0, 0) << "\n";
}

void Threads() {
  std::mutex mutex;
  std::atomic<long long> atomic_sum = 0;
  long long locked_sum = 0;
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (int n = 0; n < 10000; ++n) {
        atomic_sum += 1LL << 32;
        std::lock_guard lock(mutex);
        ++locked_sum;
      }
    });
  }
  for (auto& thread : threads) thread.join();
  std::unique_lock lock(mutex);
  std::condition_variable never;
  CHECK(!never.wait_for(lock, std::chrono::milliseconds(5), [] { return false; }));
  try {
    std::async(std::launch::async, [] { throw std::runtime_error("carried"); }).get();
  } catch (const std::runtime_error& error) {
    std::cout << (atomic_sum >> 32) << " " << locked_sum << " " << error.what() << "\n";
  }
}

thread_local int initialised = 7;
thread_local Counted counted;
alignas(64) thread_local char aligned[3];

void ThreadLocals() {
  static std::atomic<int> destroyed = 0, seen_by_key_destructor = 0;
  initialised = 0;
  // Made after the key that holds emulated thread-locals, so its destructor runs later.
  static pthread_key_t key;
  pthread_key_create(&key, [](void*) { seen_by_key_destructor += initialised; });
  for (int i = 0; i < 3; ++i) {
    std::thread([] {
      CHECK(initialised++ == 7 && aligned[2]++ == 0);
      void* volatile address = aligned;
      CHECK(reinterpret_cast<uintptr_t>(address) % 64 == 0);
      counted.count = &destroyed;
      pthread_setspecific(key, &key);
    }).join();
  }
  std::cout << destroyed << " " << seen_by_key_destructor << "\n";
}

void Streams() {
  std::filesystem::create_directories("a/b");
  std::ofstream("a/b/file") << std::fixed << std::setprecision(2) << 2.5 << " " << std::hex << 255;
  double real;
  std::string word;
  std::ifstream("a/b/file") >> real >> word;
  char shortest[32] = {};
  std::to_chars(shortest, shortest + sizeof(shortest), 0.1);
  std::wostringstream wide;
  wide << 12;
  CHECK(wide.str() == L"12");
  std::random_device random;
  CHECK(random() != random() || random() != random());
  std::cout << real << " " << word << " " << shortest << " " << 1.25L << " "
            << std::filesystem::file_size("a/b/file") << " " << std::filesystem::remove_all("a")
            << "\n";
}

void Assembly() { std::cout << assembled_answer << "\n"; }

}  // namespace

int main(int, char** arguments) {
  const std::map<std::string, void (*)()> checks = {
      {"assembly", Assembly}, {"exceptions", Exceptions},
      {"plugin", Plugin},     {"streams", Streams},
      {"threads", Threads},   {"thread-locals", ThreadLocals},
      {"unload", Unload},     {"jni", Jni},
  };
  checks.at(arguments[1])();
}
