// What a program or a Java API does for llama.cpp and whisper.cpp alike: logs and threads.
#ifndef GGML_HOST_H_
#define GGML_HOST_H_

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>

#include "ggml.h"

#ifdef LOG_TO_LOGCAT
#include <android/log.h>
#endif

namespace ggml_host {

/*! \brief These libraries return only a null or a code. The reason is in what they logged. */
inline thread_local std::string errors;

inline void ForgetErrors() { errors.clear(); }

inline std::runtime_error Failed(const std::string& what) {
  return std::runtime_error(what + "\n" + errors.substr(0, errors.find_last_not_of('\n') + 1));
}

inline void Warn(const char* text) {
#ifdef LOG_TO_LOGCAT
  __android_log_write(ANDROID_LOG_WARN, LOG_TO_LOGCAT, text);
#else
  std::fputs(text, stderr);
#endif
}

inline void Log(ggml_log_level level, const char* text, void*) {
  if (level == GGML_LOG_LEVEL_ERROR) errors += text;
  if (level == GGML_LOG_LEVEL_WARN) Warn(text);
}

/*!
 * \brief Beyond four, a phone's threads land on its slow cores, and all wait for those.
 *
 * This is the most: allowed_cores.c lowers it to the cores of the moment.
 */
inline int Threads(int asked) {
  return asked > 0 ? asked : std::clamp<int>(std::thread::hardware_concurrency(), 1, 4);
}

/*! \brief The level of kernels that cpu_levels.c chose, from the library's own report. */
inline const char* CpuLevel(const std::string& system_info) {
  const auto has = [&](const char* name) { return system_info.find(name) != std::string::npos; };
  return has(" MATMUL_INT8 = 1") ? "i8mm"
         : has(" DOTPROD = 1")   ? "dotprod"
         : has(" AVX2 = 1")      ? "avx2"
                                 : "baseline";
}

}  // namespace ggml_host

#endif  // GGML_HOST_H_
