#include "team.h"

#include <tvm/runtime/logging.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace threads {

// On a cache line of its own, since it polls its state.
class alignas(64) Team::Worker {
 public:
  Worker(int number, std::optional<cpu_set_t> place)
      : thread_([=, this] {
          if (place && sched_setaffinity(0, sizeof(*place), &*place) != 0) {
            LOG(WARNING) << "cannot bind worker " << number << " to its cores";
          }
          while (const auto* task = NextTask()) {
            (*task)(number);
            state_ = kIdle;
          }
        }) {}

  ~Worker() {
    Start(nullptr);
    thread_.join();
  }

  // Null ends the thread.
  void Start(const std::function<void(int)>* task) {
    task_ = task;
    if (state_.exchange(kBusy) != kAsleep) return;
    const std::lock_guard lock(mutex_);
    wake_.notify_one();
  }

  void Finish() const {
    while (state_ == kBusy) std::this_thread::yield();
  }

 private:
  enum State { kIdle, kBusy, kAsleep };
  // Long enough to bridge the serial work between two loops of one call.
  static constexpr std::chrono::milliseconds kPatience{5};

  const std::function<void(int)>* NextTask() {
    const auto bedtime = std::chrono::steady_clock::now() + kPatience;
    while (state_ == kIdle && std::chrono::steady_clock::now() < bedtime) std::this_thread::yield();
    if (State idle = kIdle; state_.compare_exchange_strong(idle, kAsleep)) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return state_ == kBusy; });
    }
    return task_;
  }

  std::atomic<State> state_{kIdle};
  const std::function<void(int)>* task_ = nullptr;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
};

Team::Team() = default;
Team::~Team() = default;

void Team::Run(int count, const std::function<void(int)>& task) {
  for (size_t number = workers_.size() + 1; number < static_cast<size_t>(count); ++number) {
    const auto place = number < places_.size() ? std::optional(places_[number]) : std::nullopt;
    workers_.push_back(std::make_unique<Worker>(number, place));
  }
  for (int number = 1; number < count; ++number) workers_[number - 1]->Start(&task);
  task(0);
  for (int number = 1; number < count; ++number) workers_[number - 1]->Finish();
}

void Team::Restart(std::vector<cpu_set_t> places) {
  workers_.clear();
  places_ = std::move(places);
}

}  // namespace threads
