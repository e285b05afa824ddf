// A model's weights file, checked and mapped. orchestrator/runtimes/tvm/weights_file.py has its
// format.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>

namespace weights {

// What a model's library holds: the first line of the file, and then its name.
struct Reference {
  explicit Reference(const std::string& text);

  std::string stamp, name, sha256;
  int64_t size;
};

// A whole file, or a stretch of one such as an asset in an APK.
struct Place {
  // A path, or a descriptor that stays the caller's.
  std::variant<std::string, int> file;
  int64_t offset;
  // Negative for all that follows the offset.
  int64_t size;
};

class Descriptor {
 public:
  explicit Descriptor(const Place& place);
  Descriptor(const Descriptor&) = delete;
  ~Descriptor();

  operator int() const { return number_; }

 private:
  int number_;
};

class Mapping {
 public:
  // Reads all of the weights, to compare them with `reference`. Throws tvm::ffi::Error.
  Mapping(const Reference& reference, const Place& place);

  // A mapping shows what is written to its file, so this compares them again if anything was.
  // For one thread at a time.
  void CheckUnchanged();

  const char* data() const { return pages_.get() + lead_; }

 private:
  [[noreturn]] void Fail(const char* kind, const std::string& reason) const;
  struct stat64 Facts() const;
  void CheckStamp(const struct stat64& facts) const;
  void CheckContents(const struct stat64& facts);

  const Reference reference_;
  const Place place_;
  const Descriptor file_;
  std::shared_ptr<const char> pages_;
  // The bytes of the first page that come before the weights.
  size_t lead_;
  // Of the file when it was last found intact.
  struct stat64 checked_;
};

}  // namespace weights
