#include "session.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "ggml_host.h"

namespace llama_cpp {

using ggml_host::Failed;

namespace {

std::string Metadata(const llama_model* model, const std::string& key) {
  char text[64] = "";
  llama_model_meta_val_str(model, key.c_str(), text, sizeof(text));
  return text;
}

std::string Architecture(const llama_model* model) {
  return Metadata(model, "general.architecture");
}

std::string Setting(const llama_model* model, const char* name) {
  return Metadata(model, Architecture(model) + "." + name);
}

// Such a model may have a decoder's architecture, with its cache and its chat template.
bool IsMadeToEmbed(const llama_model* model) {
  return std::atoi(Setting(model, "pooling_type").c_str()) > LLAMA_POOLING_TYPE_NONE ||
         Setting(model, "attention.causal") == "false" || Architecture(model) == "llama-embed" ||
         !llama_model_has_decoder(model);
}

// The others compute their positions, and have no last one.
bool HasTableOfPositions(const llama_model* model) {
  const std::string name = Architecture(model);
  return name == "gpt2" || name == "starcoder" ||
         (name == "mpt" && std::atof(Setting(model, "attention.max_alibi_bias").c_str()) == 0);
}

}  // namespace

Session::Session(const std::string& path, bool wants_gpu) {
  static std::once_flag once;
  std::call_once(once, [] {
    llama_log_set(ggml_host::Log, nullptr);
    llama_backend_init();
  });
  is_on_gpu_ = wants_gpu && llama_supports_gpu_offload();
  if (wants_gpu && !is_on_gpu_) {
    ggml_host::Warn("there is no GPU that this build can use, so the model runs on the CPU\n");
  }
  ggml_host::ForgetErrors();
  llama_model_params settings = llama_model_default_params();
  static ggml_backend_dev_t no_devices[] = {nullptr};
  if (!is_on_gpu_) settings.devices = no_devices;
  model_.reset(llama_model_load_from_file(path.c_str(), settings));
  if (!model_) throw Failed("cannot load the model");
  vocabulary_ = llama_model_get_vocab(model_.get());
  if (llama_model_is_diffusion(model_.get())) {
    throw std::runtime_error("the model writes by diffusion, which needs llama.cpp's C API");
  }
  generates_ = !IsMadeToEmbed(model_.get());
}

void Session::MakeContext(uint32_t length, int threads) {
  llama_context_params settings = llama_context_default_params();
  const uint32_t trained = llama_model_n_ctx_train(model_.get());
  const bool is_bounded = HasTableOfPositions(model_.get());
  settings.n_ctx = is_bounded ? std::min(length, trained) : length;
  // Each batch would be pooled alone.
  if (!generates_) settings.n_batch = settings.n_ubatch = std::min(length, trained);
  settings.n_threads = settings.n_threads_batch = ggml_host::Threads(threads);
  settings.abort_callback = [](void* self) -> bool {
    return static_cast<Session*>(self)->is_cancelled;
  };
  settings.abort_callback_data = this;
  context_.reset(llama_init_from_model(model_.get(), settings));
  if (!context_) throw Failed("cannot make a context for the model");
  generates_ = generates_ && llama_get_memory(context_.get()) != nullptr;
  llama_set_embeddings(context_.get(), !generates_);
  // llama.cpp rounds the length up.
  room_ = llama_n_ctx(context_.get());
  if (is_bounded) room_ = std::min<size_t>(room_, trained);
}

std::string Session::Piece(llama_token token) const {
  std::string piece;
  const auto spell = [&] {
    return llama_token_to_piece(vocabulary_, token, piece.data(), piece.size(), 0, false);
  };
  piece.resize(std::abs(spell()));
  spell();
  return piece;
}

void Session::Start(Tokens prompt, float temperature, uint32_t seed) {
  llama_context* context = context_.get();
  const bool has_encoder = llama_model_has_encoder(model_.get());
  // llama.cpp aborts if an encoder's input does not fit one batch.
  const size_t room =
      generates() && !has_encoder
          ? room_
          : std::min<size_t>(llama_n_ubatch(context), llama_model_n_ctx_train(model_.get()));
  if (prompt.empty() || prompt.size() > room) {
    throw std::invalid_argument("the prompt has " + std::to_string(prompt.size()) +
                                " tokens, and must have 1 to " + std::to_string(room));
  }
  sampler_.reset(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  if (temperature > 0) {
    llama_sampler_chain_add(sampler_.get(), llama_sampler_init_top_k(40));
    llama_sampler_chain_add(sampler_.get(), llama_sampler_init_temp(temperature));
  }
  llama_sampler_chain_add(sampler_.get(), temperature > 0 ? llama_sampler_init_dist(seed)
                                                          : llama_sampler_init_greedy());
  ggml_host::ForgetErrors();
  llama_memory_clear(llama_get_memory(context), true);
  length_ = 0;
  unread_.reset();
  if (has_encoder) {
    if (llama_encode(context, llama_batch_get_one(prompt.data(), prompt.size())) && !is_cancelled) {
      throw Failed("cannot encode the prompt");
    }
    if (!generates()) return;
    const llama_token first = llama_model_decoder_start_token(model_.get());
    prompt = {first == LLAMA_TOKEN_NULL ? llama_vocab_bos(vocabulary_) : first};
  }
  Decode(prompt);
}

void Session::Decode(std::span<llama_token> tokens) {
  length_ += tokens.size();
  while (!tokens.empty() && !is_cancelled) {
    const size_t count = std::min<size_t>(tokens.size(), llama_n_batch(context_.get()));
    const int status = llama_decode(context_.get(), llama_batch_get_one(tokens.data(), count));
    if (status != 0 && !is_cancelled) throw Failed("cannot run the model");
    tokens = tokens.subspan(count);
  }
}

std::span<const float> Session::Result() const {
  llama_context* context = context_.get();
  if (generates()) {
    return {llama_get_logits_ith(context, -1), size_t(vocabulary_size())};
  }
  switch (llama_pooling_type(context)) {
    case LLAMA_POOLING_TYPE_NONE:
      return {llama_get_embeddings_ith(context, -1), size_t(llama_model_n_embd_out(model_.get()))};
    case LLAMA_POOLING_TYPE_RANK:
      return {llama_get_embeddings_seq(context, 0), llama_model_n_cls_out(model_.get())};
    default:
      return {llama_get_embeddings_seq(context, 0), size_t(llama_model_n_embd_out(model_.get()))};
  }
}

std::optional<llama_token> Session::Next() {
  if (unread_) {
    if (IsFull()) return std::nullopt;
    Decode({&*unread_, 1});
  }
  if (is_cancelled || !generates()) return std::nullopt;
  return unread_ = llama_sampler_sample(sampler_.get(), context_.get(), -1);
}

}  // namespace llama_cpp
