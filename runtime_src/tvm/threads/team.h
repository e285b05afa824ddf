// The workers that share one thread's parallel loops.
#ifndef TVM_THREADS_TEAM_H_
#define TVM_THREADS_TEAM_H_

#include <sched.h>

#include <functional>
#include <memory>
#include <vector>

namespace threads {

// For the thread that made it. Workers start when they are first needed.
class Team {
 public:
  Team();
  ~Team();

  // Calls `task`, which must not throw, with each number below `count`, all at the same time.
  // The calling thread takes 0.
  void Run(int count, const std::function<void(int)>& task);

  // Ends the workers. Of those that follow, the one for task N runs on `places[N]`, or where the
  // calling thread may if there is no such entry.
  void Restart(std::vector<cpu_set_t> places);

 private:
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<cpu_set_t> places_;
};

}  // namespace threads

#endif  // TVM_THREADS_TEAM_H_
