// Renders a model's Jinja template, with the variables that Hugging Face's transformers gives it.
#ifndef LLAMA_CPP_CHAT_CHAT_TEMPLATE_H_
#define LLAMA_CPP_CHAT_CHAT_TEMPLATE_H_

#include <string>
#include <utility>
#include <vector>

namespace llama_cpp {

struct MarkedText {
  std::string text;
  /*! \brief For each byte: true if it came from a message, and so is no part of any markup. */
  std::vector<bool> is_literal;
};

struct Turn {
  std::string role;
  MarkedText content;
};

/*! \brief Such as {"bos_token", "<s>"}. */
using Variables = std::vector<std::pair<const char*, std::string>>;

/*!
 * \brief The prompt for the assistant's next turn.
 *
 * Throws std::runtime_error if the template cannot be read, and std::invalid_argument if it fails
 * on these turns, as many do on purpose when the roles are out of order.
 */
MarkedText RenderChat(const std::string& source, const std::vector<Turn>& turns,
                      const Variables& variables);

}  // namespace llama_cpp

#endif  // LLAMA_CPP_CHAT_CHAT_TEMPLATE_H_
