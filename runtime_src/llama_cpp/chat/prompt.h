// From text or a conversation to the tokens that a model reads.
#ifndef LLAMA_CPP_CHAT_PROMPT_H_
#define LLAMA_CPP_CHAT_PROMPT_H_

#include <string>
#include <vector>

#include "llama.h"

namespace llama_cpp {

using Tokens = std::vector<llama_token>;

struct Message {
  std::string role;
  std::string text;
};

/*! \brief The caller writes all of this prompt, so text such as <|im_start|> is a control token. */
Tokens PlainPrompt(const llama_model* model, const std::string& text);

bool HasChatTemplate(const llama_model* model);

/*! \brief Through the model's own template. No message's text becomes a control token. */
Tokens ChatPrompt(const llama_model* model, const std::vector<Message>& messages);

}  // namespace llama_cpp

#endif  // LLAMA_CPP_CHAT_PROMPT_H_
