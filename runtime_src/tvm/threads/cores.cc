#include "cores.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

namespace threads {
namespace {

// The number that one of a core's files starts with; -1 if the kernel does not say.
int64_t Fact(int core, const char* name) {
  char path[96];
  std::snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/%s", core, name);
  long long number = -1;
  if (FILE* file = std::fopen(path, "re")) {
    if (std::fscanf(file, "%lld", &number) != 1) number = -1;
    std::fclose(file);
  }
  return number;
}

// Sets every core's speed from one file, unless some core lacks it.
bool ReadSpeeds(const char* name, std::vector<Core>* cores) {
  std::vector<Core> read = *cores;
  for (Core& core : read) {
    core.speed = Fact(core.id, name);
    if (core.speed <= 0) return false;
  }
  *cores = read;
  return true;
}

// A clock overrates the little cores, which do about half as much in a cycle.
void EstimateSpeeds(std::vector<Core>* cores) {
  constexpr const char* kClock = "cpufreq/cpuinfo_max_freq";
  if (cores->empty() || !ReadSpeeds(kClock, cores)) return;
  int64_t lowest = INT64_MAX;
  const int count = std::max<int>(sysconf(_SC_NPROCESSORS_CONF), cores->back().id + 1);
  for (int id = 0; id < count; ++id) {
    if (const int64_t clock = Fact(id, kClock); clock > 0) lowest = std::min(lowest, clock);
  }
  for (Core& core : *cores) {
    if (core.speed != lowest) core.speed *= 2;
  }
}

}  // namespace

std::vector<Core> Rank(const cpu_set_t& allowed) {
  std::vector<Core> cores;
  std::set<int64_t> physical;
  for (int id = 0; id < CPU_SETSIZE; ++id) {
    if (!CPU_ISSET(id, &allowed)) continue;
    const int64_t first = Fact(id, "topology/thread_siblings_list");
    cores.push_back({id, 1, first >= 0 && !physical.insert(first).second});
  }
  if (!ReadSpeeds("cpu_capacity", &cores)) EstimateSpeeds(&cores);
  std::stable_sort(cores.begin(), cores.end(), [](const Core& a, const Core& b) {
    return a.is_sibling != b.is_sibling ? b.is_sibling : a.speed > b.speed;
  });
  return cores;
}

// A kernel gives each thread an equal share, so all go at the pace of the slowest.
int BestCount(const std::vector<Core>& ranked) {
  int best = 1;
  for (int count = 2; count <= static_cast<int>(ranked.size()); ++count) {
    const Core& slowest = ranked[count - 1];
    if (!slowest.is_sibling && count * slowest.speed > best * ranked[best - 1].speed) best = count;
  }
  return best;
}

}  // namespace threads
