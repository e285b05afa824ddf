#include "chat_template.h"

#include <stdexcept>

#include "jinja/parser.h"
#include "jinja/runtime.h"

namespace llama_cpp {
namespace {

using jinja::mk_val;

jinja::value Content(const MarkedText& content) {
  jinja::string marked;
  for (size_t at = 0; at < content.text.size(); ++at) {
    if (at == 0 || content.is_literal[at] != content.is_literal[at - 1]) {
      marked.parts.push_back({content.is_literal[at], ""});
    }
    marked.parts.back().val += content.text[at];
  }
  return mk_val<jinja::value_string>(marked);
}

jinja::value Messages(const std::vector<Turn>& turns) {
  const auto messages = mk_val<jinja::value_array>();
  for (const Turn& turn : turns) {
    const auto message = mk_val<jinja::value_object>();
    message->insert("role", mk_val<jinja::value_string>(turn.role));
    message->insert("content", Content(turn.content));
    messages->push_back(message);
  }
  return messages;
}

jinja::program Parse(const std::string& source) {
  try {
    return jinja::parse_from_tokens(jinja::lexer().tokenize(source));
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("cannot read the model's chat template: ") + error.what());
  }
}

jinja::value Execute(const jinja::program& program, jinja::context& context) {
  try {
    return jinja::runtime::gather_string_parts(jinja::runtime(context).execute(program));
  } catch (const std::exception& error) {
    // The template's own words need no quotation of its source before them.
    const std::string said = error.what(), mark = "Error: Jinja Exception: ";
    const size_t at = said.find(mark);
    throw std::invalid_argument("the model's chat template refuses these messages: " +
                                (at == std::string::npos ? said : said.substr(at + mark.size())));
  }
}

}  // namespace

MarkedText RenderChat(const std::string& source, const std::vector<Turn>& turns,
                      const Variables& variables) {
  const jinja::program program = Parse(source);
  jinja::context context(source);
  context.set_val("messages", Messages(turns));
  context.set_val("add_generation_prompt", mk_val<jinja::value_bool>(true));
  for (const char* name : {"tools", "documents"}) {
    context.set_val(name, mk_val<jinja::value_none>());
  }
  for (const auto& [name, text] : variables) {
    context.set_val(name, mk_val<jinja::value_string>(text));
  }
  const jinja::value written = Execute(program, context);
  MarkedText prompt;
  for (const jinja::string_part& part : written->val_str.parts) {
    prompt.text += part.val;
    prompt.is_literal.resize(prompt.text.size(), part.is_input);
  }
  return prompt;
}

}  // namespace llama_cpp
