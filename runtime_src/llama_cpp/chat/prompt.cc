#include "prompt.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace llama_cpp {
namespace {

const llama_vocab* VocabularyOf(const llama_model* model) {
  const llama_vocab* vocabulary = llama_model_get_vocab(model);
  if (llama_vocab_type(vocabulary) == LLAMA_VOCAB_TYPE_NONE) {
    throw std::invalid_argument("the model has no tokenizer");
  }
  return vocabulary;
}

Tokens Tokenize(const llama_vocab* vocabulary, const std::string& text, bool is_markup,
                bool adds_ends = false) {
  // Nearly always enough, which saves a second pass.
  Tokens tokens(text.size() + 8);
  const auto tokenize = [&] {
    return llama_tokenize(vocabulary, text.data(), text.size(), tokens.data(), tokens.size(),
                          adds_ends, is_markup);
  };
  const int count = tokenize();
  tokens.resize(std::abs(count));
  if (count < 0) tokenize();
  return tokens;
}

// SentencePiece puts a space before a text's start, so what is no start goes after a line break.
Tokens TokenizeRest(const llama_vocab* vocabulary, const std::string& text, bool is_markup) {
  const Tokens lead = Tokenize(vocabulary, "\n", false);
  const Tokens all = Tokenize(vocabulary, "\n" + text, is_markup);
  const auto [unmatched, rest] = std::mismatch(lead.begin(), lead.end(), all.begin(), all.end());
  return unmatched == lead.end() ? Tokens(rest, all.end()) : Tokenize(vocabulary, text, is_markup);
}

std::string StoredTemplate(const llama_model* model, bool has_tools) {
  const char* stored = has_tools ? llama_model_chat_template(model, "tool_use") : nullptr;
  if (!stored) stored = llama_model_chat_template(model, nullptr);
  return stored ? stored : "";
}

// In place of a template, llama.cpp may give the name of a format.
std::string AsJinja(const std::string& source) {
  if (source == "chatml") {
    return "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
           "{% endfor %}<|im_start|>assistant\n\n";
  }
  if (source == "mistral-v7-tekken") {
    return "{% for m in messages %}{% if m.role == 'system' %}[SYSTEM_PROMPT]{{ m.content }}"
           "[/SYSTEM_PROMPT]{% elif m.role == 'user' %}[INST]{{ m.content }}[/INST]"
           "{% else %}{{ m.content }}</s>{% endif %}{% endfor %}";
  }
  return source;
}

Variables NamedTokens(const llama_vocab* vocabulary) {
  const std::pair<const char*, llama_token> named[] = {{"bos_token", llama_vocab_bos(vocabulary)},
                                                       {"eos_token", llama_vocab_eos(vocabulary)},
                                                       {"pad_token", llama_vocab_pad(vocabulary)},
                                                       {"sep_token", llama_vocab_sep(vocabulary)}};
  Variables variables;
  for (const auto& [name, token] : named) {
    if (token == LLAMA_TOKEN_NULL) continue;
    variables.emplace_back(name, llama_vocab_get_text(vocabulary, token));
  }
  return variables;
}

std::vector<Marker> MarkersOf(const llama_vocab* vocabulary, const std::string& source) {
  std::vector<Marker> markers;
  for (llama_token token = 0; token < llama_vocab_n_tokens(vocabulary); ++token) {
    const llama_token_attr kind = llama_vocab_get_attr(vocabulary, token);
    const std::string_view spelling = llama_vocab_get_text(vocabulary, token);
    if (spelling.find_first_not_of(" \t\r\n") == spelling.npos) continue;
    if (kind & (LLAMA_TOKEN_ATTR_CONTROL | LLAMA_TOKEN_ATTR_UNKNOWN)) {
      markers.push_back({spelling, false});
    } else if (kind & LLAMA_TOKEN_ATTR_USER_DEFINED &&
               (spelling.starts_with("<|") || source.find(spelling) != source.npos)) {
      // Other added tokens, such as Gemma's <table>, are ordinary words.
      markers.push_back({spelling, true});
    }
  }
  return markers;
}

template <typename Visit>
void ForEachPlace(const std::string& text, std::string_view spelling, Visit visit) {
  for (size_t at = 0; (at = text.find(spelling, at)) != text.npos; ++at) {
    visit(at, at + spelling.size());
  }
}

Turn TurnOf(const Message& message, const std::vector<Marker>& markers) {
  std::vector<bool> is_literal(message.text.size(), true);
  for (const Marker& marker : markers) {
    if (!marker.is_shown || message.role != "assistant") continue;
    ForEachPlace(message.text, marker.spelling, [&](size_t at, size_t end) {
      while (at < end) is_literal[at++] = false;
    });
  }
  return {message.role, {message.text, is_literal}, message.tool};
}

// Where a message spells a marker, or part of one, its first character is tokenized apart. The rest
// goes in one piece, as in training: a word may span the template's text and a message's.
Tokens TokenizeMarked(const llama_vocab* vocabulary, const MarkedText& prompt,
                      const std::vector<Marker>& markers) {
  const std::string& text = prompt.text;
  std::vector<bool> is_apart(text.size());
  for (const Marker& marker : markers) {
    ForEachPlace(text, marker.spelling, [&](size_t at, size_t end) {
      while (at < end && !prompt.is_literal[at]) ++at;
      if (at < end) is_apart[at] = true;
    });
  }
  Tokens tokens;
  for (size_t at = 0, end; at < text.size(); at = end) {
    end = at + 1;
    while (end < text.size() && (is_apart[at] ? (text[end] & 0xC0) == 0x80 : !is_apart[end])) ++end;
    const std::string piece = text.substr(at, end - at);
    const Tokens more = at == 0 ? Tokenize(vocabulary, piece, !is_apart[at])
                                : TokenizeRest(vocabulary, piece, !is_apart[at]);
    tokens.insert(tokens.end(), more.begin(), more.end());
  }
  return tokens;
}

}  // namespace

Tokens PlainPrompt(const llama_model* model, const std::string& text) {
  const llama_vocab* vocabulary = VocabularyOf(model);
  Tokens tokens = Tokenize(vocabulary, text, true, true);
  const llama_token start = llama_vocab_bos(vocabulary);
  if (llama_vocab_get_add_bos(vocabulary) && start != LLAMA_TOKEN_NULL && tokens.size() > 1 &&
      tokens[1] == start && text.starts_with(llama_vocab_get_text(vocabulary, start))) {
    tokens.erase(tokens.begin());
  }
  return tokens;
}

Tokens TextTokens(const llama_model* model, const std::string& text, bool adds_ends) {
  return Tokenize(VocabularyOf(model), text, false, adds_ends);
}

// llama_detokenize would also take the space out of "a ." and "it 's".
std::string TextOf(const llama_model* model, const Tokens& tokens) {
  const int count = llama_vocab_n_tokens(VocabularyOf(model));
  std::string text;
  for (const llama_token token : tokens) {
    if (token < 0 || token >= count) {
      throw std::invalid_argument("the model has no token " + std::to_string(token) +
                                  "; its tokens are 0 to " + std::to_string(count - 1));
    }
    text += Piece(model, token, true);
  }
  const Tokens sample = TextTokens(model, "a");
  const bool adds_space = !sample.empty() && Piece(model, sample[0]).starts_with(' ');
  return text.substr(adds_space && text.starts_with(' '));
}

std::string Piece(const llama_model* model, llama_token token, bool spells_control) {
  std::string piece;
  const auto spell = [&] {
    return llama_token_to_piece(VocabularyOf(model), token, piece.data(), piece.size(), 0,
                                spells_control);
  };
  piece.resize(std::abs(spell()));
  spell();
  return piece;
}

bool HasChatTemplate(const llama_model* model) { return !StoredTemplate(model, false).empty(); }

ChatFormat::ChatFormat(const llama_model* model, const std::optional<std::string>& source,
                       Extras extras)
    : model_(model),
      source_(AsJinja(source ? *source : StoredTemplate(model, !extras.tools.empty()))),
      extras_(std::move(extras)) {
  if (source) {
    CheckTemplate(source_);
  } else if (source_.empty()) {
    throw std::runtime_error("the model has no chat template");
  }
  markers_ = MarkersOf(VocabularyOf(model), source_);
}

Tokens ChatFormat::Prompt(const std::vector<Message>& messages) const {
  const llama_vocab* vocabulary = VocabularyOf(model_);
  std::vector<Turn> turns;
  for (const Message& message : messages) turns.push_back(TurnOf(message, markers_));
  const MarkedText text = RenderChat(source_, turns, NamedTokens(vocabulary), extras_);
  Tokens tokens = TokenizeMarked(vocabulary, text, markers_);
  // Some templates write the first token themselves, and others leave it to the tokenizer.
  const llama_token start = llama_vocab_bos(vocabulary);
  if (llama_vocab_get_add_bos(vocabulary) && start != LLAMA_TOKEN_NULL &&
      (tokens.empty() || tokens[0] != start)) {
    tokens.insert(tokens.begin(), start);
  }
  return tokens;
}

}  // namespace llama_cpp
