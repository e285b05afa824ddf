#include "placement.h"

#include <tvm/runtime/logging.h>

#include <algorithm>
#include <cstdlib>

#include "cores.h"

namespace threads {
namespace {

std::optional<int> Variable(const char* name) {
  const char* text = std::getenv(name);
  return text && *text ? std::optional(std::atoi(text)) : std::nullopt;
}

// The cores to take threads from, in order.
std::vector<int> Candidates(const std::vector<Core>& ranked, const std::optional<Wish>& wish) {
  std::vector<int> ids;
  for (const Core& core : ranked) ids.push_back(core.id);
  if (!wish || wish->mode >= Wish::kAll) return ids;
  if (wish->mode == Wish::kLittle) return {ids.rbegin(), ids.rend()};
  std::vector<int> named;
  for (const int id : wish->cores) {
    if (std::erase(ids, id) > 0) named.push_back(id);
  }
  return named;
}

int WantedCount(const std::vector<Core>& ranked, const std::optional<Wish>& wish) {
  if (wish && wish->count > 0) return wish->count;
  if (wish && wish->mode < Wish::kLittle) return wish->cores.size();
  for (const char* name : {"TVM_NUM_THREADS", "OMP_NUM_THREADS"}) {
    if (const int count = Variable(name).value_or(0); count > 0) return count;
  }
  if (!wish || wish->mode == Wish::kBig) return BestCount(ranked);
  return std::count_if(ranked.begin(), ranked.end(), [&](const Core& core) {
    return wish->mode == Wish::kAll || core.speed == ranked.back().speed;
  });
}

}  // namespace

Placement Place(const cpu_set_t& allowed, const std::optional<Wish>& wish) {
  const std::vector<Core> ranked = Rank(allowed);
  std::vector<int> cores = Candidates(ranked, wish);
  const int wanted = WantedCount(ranked, wish);
  Placement placement{std::max(std::min<int>(wanted, cores.size()), 1), {}};
  if (placement.count < wanted) {
    LOG(WARNING) << "using " << placement.count << " of the " << wanted
                 << " threads asked for, one for each core that is allowed";
  }
  // Unasked, binding would stack the workers of several callers on the same cores.
  if (cores.empty() || Variable("TVM_BIND_THREADS").value_or(wish.has_value()) != 1) {
    return placement;
  }
  const Wish::Mode mode = wish ? wish->mode : Wish::kBig;
  if (mode != Wish::kSharedCores) cores.resize(placement.count);
  // The caller is never bound, so workers that share cores can make way for it.
  for (int task = 0; task < placement.count; ++task) {
    placement.places.push_back(mode == Wish::kOneCoreEach ? SetOf({cores[task]}) : SetOf(cores));
  }
  return placement;
}

cpu_set_t SetOf(const std::vector<int>& cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int id : cores) CPU_SET(id, &set);
  return set;
}

}  // namespace threads
