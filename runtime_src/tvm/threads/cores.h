// Which cores a parallel loop should run on.
#ifndef TVM_THREADS_CORES_H_
#define TVM_THREADS_CORES_H_

#include <sched.h>

#include <cstdint>
#include <vector>

namespace threads {

struct Core {
  int id;
  // Comparable with the other cores' only.
  int64_t speed;
  // It is another hardware thread of a core that comes earlier.
  bool is_sibling;
};

// The fastest first, and siblings last.
std::vector<Core> Rank(const cpu_set_t& allowed);

// How many of the first of `ranked` finish a loop soonest.
int BestCount(const std::vector<Core>& ranked);

}  // namespace threads

#endif  // TVM_THREADS_CORES_H_
