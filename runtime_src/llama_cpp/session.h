// A loaded model and its context, over llama.cpp's public API. The runner and Java share it.
#ifndef LLAMA_CPP_SESSION_H_
#define LLAMA_CPP_SESSION_H_

#include <atomic>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "chat/prompt.h"
#include "llama-cpp.h"

namespace llama_cpp {

/*! \brief Throws std::invalid_argument if the caller is at fault, else std::runtime_error. */
class Session {
 public:
  /*! \brief Asked for a GPU that is not there, it warns and takes the CPU. */
  Session(const std::string& path, bool wants_gpu);

  /*! \brief 0 threads is up to four. The model may allow only a shorter length. */
  void MakeContext(uint32_t length, int threads);

  int vocabulary_size() const { return llama_vocab_n_tokens(vocabulary_); }

  bool is_on_gpu() const { return is_on_gpu_; }

  /*! \brief False of a model that gives an embedding. */
  bool generates() const { return generates_; }

  const llama_model* model() const { return model_.get(); }

  std::string Piece(llama_token token) const;

  /*! \brief Forgets all before, and reads the prompt. A temperature of 0 takes the likeliest. */
  void Start(Tokens prompt, float temperature = 0, uint32_t seed = LLAMA_DEFAULT_SEED);

  /*! \brief The logits for the next token, or the prompt's embedding. */
  std::span<const float> Result() const;

  /*! \brief Nothing once the context is full, or after a cancellation. */
  std::optional<llama_token> Next();

  bool IsFull() const { return length_ >= room_; }

  bool IsEnd(llama_token token) const { return llama_vocab_is_eog(vocabulary_, token); }

  /*! \brief Any thread may set it. It stops the work within one operator. */
  std::atomic<bool> is_cancelled = false;

 private:
  void Decode(std::span<llama_token> tokens);

  llama_model_ptr model_;
  llama_context_ptr context_;
  llama_sampler_ptr sampler_;
  const llama_vocab* vocabulary_;
  std::optional<llama_token> unread_;
  size_t length_ = 0;
  size_t room_ = 0;
  bool generates_;
  bool is_on_gpu_;
};

}  // namespace llama_cpp

#endif  // LLAMA_CPP_SESSION_H_
