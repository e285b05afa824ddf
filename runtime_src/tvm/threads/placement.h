// How many threads a parallel loop gets and where they run, from the cores and the app's wishes.
#ifndef TVM_THREADS_PLACEMENT_H_
#define TVM_THREADS_PLACEMENT_H_

#include <sched.h>

#include <optional>
#include <vector>

namespace threads {

// The arguments of runtime.config_threadpool.
struct Wish {
  enum Mode { kBig = 1, kAll = 0, kLittle = -1, kOneCoreEach = -2, kSharedCores = -3 };

  Mode mode;
  // 0 leaves it to the mode.
  int count;
  // For the last two modes.
  std::vector<int> cores;
};

struct Placement {
  int count = 1;
  // For each task, or empty to leave the workers to the scheduler.
  std::vector<cpu_set_t> places;
};

Placement Place(const cpu_set_t& allowed, const std::optional<Wish>& wish);

cpu_set_t SetOf(const std::vector<int>& cores);

}  // namespace threads

#endif  // TVM_THREADS_PLACEMENT_H_
