#include "prefix_cache.h"

#include <algorithm>

namespace llama_cpp {
namespace {

// A template may end a prompt in words, such as <think>, that it leaves out of the next one.
constexpr size_t kTokensAfterCheckpoint = 16;
// One to repeat the last answer, and one to edit the last question. Each may take 50 MB.
constexpr size_t kCheckpoints = 2;
constexpr llama_state_seq_flags kRecurrentPart = LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY;

}  // namespace

PrefixCache::PrefixCache(llama_context* context)
    : context_(context), memory_(llama_get_memory(context)) {
  const llama_model* model = llama_get_model(context);
  is_recurrent_ = llama_model_is_recurrent(model) || llama_model_is_hybrid(model);
}

void PrefixCache::KeepStartOf(std::span<const llama_token> prompt) {
  const auto start = prompt.first(prompt.size() - 1);
  const auto changed = std::mismatch(tokens_.begin(), tokens_.end(), start.begin(), start.end());
  const size_t shared = changed.first - tokens_.begin();
  if (shared < size()) Shorten(shared);
}

int PrefixCache::Read(std::span<const llama_token> tokens) {
  while (!tokens.empty()) {
    // llama.cpp works in such steps anyway, and so a cancellation loses only one.
    const size_t count = std::min<size_t>(tokens.size(), llama_n_ubatch(context_));
    const size_t sound = size();
    tokens_.insert(tokens_.end(), tokens.begin(), tokens.begin() + count);
    int status;
    try {
      status = llama_decode(context_, llama_batch_get_one(&tokens_[sound], count));
    } catch (...) {
      Clear();
      throw;
    }
    if (status != 0) {
      Shorten(sound);
      return status;
    }
    tokens = tokens.subspan(count);
  }
  return 0;
}

int PrefixCache::ReadRestOf(std::span<const llama_token> prompt) {
  if (is_recurrent_ && prompt.size() > kTokensAfterCheckpoint) {
    const size_t place = std::max(size(), prompt.size() - kTokensAfterCheckpoint);
    if (const int status = Read(prompt.first(place).subspan(size()))) return status;
    SaveCheckpoint();
  }
  return Read(prompt.subspan(size()));
}

void PrefixCache::Clear() {
  llama_memory_clear(memory_, true);
  tokens_.clear();
  checkpoints_.clear();
}

// To `length` tokens, or fewer. A recurrent state may be half written, so it is always replaced.
void PrefixCache::Shorten(size_t length) {
  while (!checkpoints_.empty() && checkpoints_.back().length > length) checkpoints_.pop_back();
  bool is_sound = false;
  if (!is_recurrent_) {
    // A cache with a sliding window may have dropped tokens that would come back into view.
    is_sound = Truncate(length) && llama_memory_seq_pos_min(memory_, 0) == 0;
  } else if (!checkpoints_.empty()) {
    const auto& [saved_length, state] = checkpoints_.back();
    is_sound = llama_state_seq_set_data_ext(context_, state.data(), state.size(), 0,
                                            kRecurrentPart) == state.size() &&
               Truncate(saved_length);
  }
  if (!is_sound) Clear();
}

bool PrefixCache::Truncate(size_t length) {
  tokens_.resize(length);
  return llama_memory_seq_rm(memory_, 0, length, -1) &&
         llama_memory_seq_pos_max(memory_, 0) + 1 == llama_pos(length);
}

void PrefixCache::SaveCheckpoint() {
  if (!checkpoints_.empty() && checkpoints_.back().length == size()) return;
  if (checkpoints_.size() == kCheckpoints) checkpoints_.erase(checkpoints_.begin());
  std::vector<uint8_t> state(llama_state_seq_get_size_ext(context_, 0, kRecurrentPart));
  if (llama_state_seq_get_data_ext(context_, state.data(), state.size(), 0, kRecurrentPart) > 0) {
    checkpoints_.push_back({size(), std::move(state)});
  }
}

}  // namespace llama_cpp
