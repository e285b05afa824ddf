// tvm.contrib.sort.*, with TVM's arguments. In TVM's own kernels one NaN leaves its row unsorted,
// and topk may leave its results unwritten. Equal elements keep their order in either direction.
#include <builtin_fp16.h>
#include <tvm/ffi/function.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "order.h"
#include "rows.h"

namespace sorting {
namespace {

namespace ffi = tvm::ffi;

struct Entry {
  uint64_t key;
  int64_t index;
};

// The largest index that `type` holds exactly.
int64_t LargestIndex(DLDataType type) {
  if (type.code == kDLFloat && type.bits >= 16) {
    return int64_t{1} << (type.bits == 16 ? 11 : type.bits == 32 ? 24 : 53);
  }
  TVM_FFI_CHECK(type.code == kDLInt || type.code == kDLUInt, TypeError)
      << "indices cannot be " << type;
  return INT64_MAX >> std::max(64 - type.bits - (type.code == kDLUInt), 0);
}

template <typename Float>
uint64_t BitsOf(Float number) {
  // Every target is little-endian.
  uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof(number));
  return bits;
}

uint64_t IndexBits(int64_t index, DLDataType type) {
  if (type.code != kDLFloat) return index;
  if (type.bits == 16) return tvm::support::half::FromDouble(index);
  return type.bits == 32 ? BitsOf<float>(index) : BitsOf<double>(index);
}

// Puts the first `kept` of the first `sorted` entries in their places.
void SortRow(std::vector<Entry>* entries, int64_t sorted, int64_t kept) {
  const auto first = entries->begin();
  if (kept < sorted / 2) {
    std::partial_sort(first, first + kept, first + sorted, [](const Entry& a, const Entry& b) {
      return a.key != b.key ? a.key < b.key : a.index < b.index;
    });
  } else {
    std::stable_sort(first, first + sorted,
                     [](const Entry& a, const Entry& b) { return a.key < b.key; });
  }
}

struct Job {
  Rows input;
  bool is_ascending;
  std::optional<Rows> values = {}, indices = {};
  // How many elements of each row go to the results.
  int64_t kept = input.length();
  // If set, how many of each row take part; the rest stay where they are.
  const int32_t* counts = nullptr;
};

void CheckResults(const Job& job) {
  const int64_t length = job.input.length();
  TVM_FFI_CHECK(job.kept <= length, ValueError)
      << "topk cannot take " << job.kept << " elements from a row of " << length;
  for (const auto& result : {job.values, job.indices}) {
    TVM_FFI_CHECK(!result || (result->HasRowsOf(job.input) && result->length() == job.kept),
                  ValueError)
        << "a result of sorting has the wrong shape";
  }
  TVM_FFI_CHECK(!job.values || job.values->type() == job.input.type(), TypeError)
      << "sorting " << job.input.type() << " cannot give " << job.values->type();
  TVM_FFI_CHECK(!job.indices || length - 1 <= LargestIndex(job.indices->type()), ValueError)
      << job.indices->type() << " cannot hold the indices of a row of " << length;
}

void Run(const Job& job) {
  CheckResults(job);
  const Order order(job.input.type(), job.is_ascending);
  if (job.kept == 0 || job.input.count() == 0) return;
  const int64_t length = job.input.length();
  std::vector<uint64_t> bits(length);
  std::vector<Entry> entries(length);
  for (int64_t row = 0; row < job.input.count(); ++row) {
    job.input.Read(row, bits.data());
    for (int64_t i = 0; i < length; ++i) entries[i] = {order.Key(bits[i]), i};
    const int64_t sorted = job.counts ? std::clamp<int64_t>(job.counts[row], 0, length) : length;
    SortRow(&entries, sorted, job.kept);
    if (job.values) job.values->Write(row, [&](int64_t i) { return bits[entries[i].index]; });
    if (job.indices) {
      const DLDataType type = job.indices->type();
      job.indices->Write(row, [&](int64_t i) { return IndexBits(entries[i].index, type); });
    }
  }
}

void Sort(DLTensor* input, DLTensor* values, int axis, bool is_ascending) {
  Run({.input = {input, axis}, .is_ascending = is_ascending, .values = Rows(values, axis)});
}

void Argsort(DLTensor* input, DLTensor* indices, int axis, bool is_ascending) {
  Run({.input = {input, axis}, .is_ascending = is_ascending, .indices = Rows(indices, axis)});
}

void ArgsortNms(DLTensor* input, DLTensor* counts, DLTensor* indices, int axis, bool is_ascending) {
  Job job{.input = {input, axis}, .is_ascending = is_ascending, .indices = Rows(indices, axis)};
  const bool is_int32 = counts->dtype == DLDataType{kDLInt, 32, 1};
  TVM_FFI_CHECK(is_int32 && ffi::GetDataSize(*counts) / 4 >= uint64_t(job.input.count()),
                ValueError)
      << "argsort_nms takes one int32 count for each row";
  job.counts = reinterpret_cast<int32_t*>(static_cast<char*>(counts->data) + counts->byte_offset);
  Run(job);
}

// Takes the input, one or two results, k, the axis, which results they are, and the direction.
void Topk(ffi::PackedArgs arguments, ffi::Any*) {
  const int results = arguments.size() - 5;
  TVM_FFI_CHECK(results == 1 || results == 2, TypeError) << "topk takes 6 or 7 arguments";
  const auto k = arguments[results + 1].cast<int64_t>();
  const auto which = arguments[results + 3].cast<std::string>();
  TVM_FFI_CHECK(results == 2 ? which == "both" : which == "values" || which == "indices",
                ValueError)
      << "topk cannot give '" << which << "' in " << results << " tensors";
  const auto rows = [&](int position) {
    return Rows(arguments[position].cast<DLTensor*>(), arguments[results + 2].cast<int>());
  };
  Job job{rows(0), arguments[results + 4].cast<bool>()};
  if (which != "indices") job.values = rows(1);
  if (which != "values") job.indices = rows(results);
  // To TVM a k below 1 means the whole row, but a k that is known only now may really be 0.
  if (k > 0 || (k == 0 && rows(1).length() == 0)) job.kept = k;
  Run(job);
}

}  // namespace

TVM_FFI_STATIC_INIT_BLOCK() {
  using ffi::Function;
  Function::SetGlobal("tvm.contrib.sort.sort", Function::FromTyped(Sort));
  Function::SetGlobal("tvm.contrib.sort.argsort", Function::FromTyped(Argsort));
  Function::SetGlobal("tvm.contrib.sort.argsort_nms", Function::FromTyped(ArgsortNms));
  Function::SetGlobal("tvm.contrib.sort.topk", Function::FromPacked(Topk));
}

}  // namespace sorting
