#include "mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <tvm/ffi/error.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sha256.h"

namespace weights {
namespace {

// The stamp, and zeros.
constexpr size_t kHeaderSize = 128;

std::string Describe(const Reference& reference, const Place& place) {
  const std::string* path = std::get_if<std::string>(&place.file);
  const std::string file = path ? *path : "descriptor " + std::to_string(std::get<int>(place.file));
  return path && path->ends_with(reference.name) ? file : reference.name + " from " + file;
}

// What is wrong with a file of `size` bytes that starts with `head`; empty if nothing.
std::string Shortfall(const Reference& reference, const std::string& head, int64_t size) {
  if (!reference.stamp.starts_with(head)) {
    const std::string magic = reference.stamp.substr(0, reference.stamp.find(' '));
    return head.starts_with(magic) ? "from another compilation" : "not a weights file";
  }
  if (size == reference.size) return "";
  return (size < reference.size ? "truncated: it has " : "too long: it has ") +
         std::to_string(size) + " bytes, not " + std::to_string(reference.size);
}

}  // namespace

Reference::Reference(const std::string& text)
    : stamp(text.substr(0, text.find('\n') + 1)),
      name(text.substr(stamp.size())),
      sha256(stamp.substr(stamp.find('=') + 1, 64)),
      size(std::stoll(stamp.substr(stamp.rfind('=') + 1))) {}

Descriptor::Descriptor(const Place& place) {
  const std::string* path = std::get_if<std::string>(&place.file);
  // Without O_NONBLOCK, opening a pipe by mistake would wait for ever.
  number_ = path ? open(path->c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : fcntl(std::get<int>(place.file), F_DUPFD_CLOEXEC, 0);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Mapping::Mapping(const Reference& reference, const Place& place)
    : reference_(reference), place_(place), file_(place) {
  const struct stat64 facts = Facts();
  if (!S_ISREG(facts.st_mode)) Fail("OSError", "it is not a regular file");
  if (place.offset < 0) Fail("ValueError", "the offset is negative");
  CheckStamp(facts);

  lead_ = place.offset % sysconf(_SC_PAGESIZE);
  if (static_cast<uint64_t>(reference.size) > PTRDIFF_MAX - lead_) {
    Fail("OSError", "it is too large for a 32-bit process");
  }
  const size_t length = lead_ + reference.size;
  void* pages = mmap64(nullptr, length, PROT_READ, MAP_PRIVATE, file_, place.offset - lead_);
  if (pages == MAP_FAILED) Fail("OSError", std::strerror(errno));
  pages_.reset(static_cast<char*>(pages), [length](char* start) { munmap(start, length); });
  CheckContents(facts);
}

void Mapping::CheckUnchanged() {
  const struct stat64 facts = Facts();
  if (facts.st_size == checked_.st_size && facts.st_mtim.tv_sec == checked_.st_mtim.tv_sec &&
      facts.st_mtim.tv_nsec == checked_.st_mtim.tv_nsec) {
    return;
  }
  CheckStamp(facts);
  CheckContents(facts);
}

void Mapping::Fail(const char* kind, const std::string& reason) const {
  throw tvm::ffi::Error(
      kind, "cannot use the weights " + Describe(reference_, place_) + ": " + reason, "");
}

struct stat64 Mapping::Facts() const {
  struct stat64 facts;
  if (file_ < 0 || fstat64(file_, &facts) != 0) Fail("OSError", std::strerror(errno));
  return facts;
}

void Mapping::CheckStamp(const struct stat64& facts) const {
  // Reading a mapped page beyond the end of the file would end the process.
  const int64_t available = std::max<int64_t>(facts.st_size - place_.offset, 0);
  const int64_t size = place_.size < 0 ? available : std::min(place_.size, available);
  std::string head(std::min<int64_t>(size, reference_.stamp.size()), '\0');
  if (pread64(file_, head.data(), head.size(), place_.offset) < 0) {
    Fail("OSError", std::strerror(errno));
  }
  if (const std::string problem = Shortfall(reference_, head, size); !problem.empty()) {
    Fail("ValueError", "it is " + problem);
  }
}

void Mapping::CheckContents(const struct stat64& facts) {
  const size_t size = reference_.size;
  if (size < kHeaderSize || Sha256(data() + kHeaderSize, size - kHeaderSize) != reference_.sha256) {
    Fail("ValueError", "it is damaged: its SHA-256 has changed");
  }
  checked_ = facts;
}

}  // namespace weights
