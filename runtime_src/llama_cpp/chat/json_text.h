// JSON from an app: tools, their calls, and schemas.
#ifndef LLAMA_CPP_CHAT_JSON_TEXT_H_
#define LLAMA_CPP_CHAT_JSON_TEXT_H_

#include <string>

#define JSON_NO_IO
// Its conversion of paths does not compile as C++20 with NDK r23's library.
#define JSON_HAS_FILESYSTEM 0
#include "nlohmann/json.hpp"

namespace llama_cpp {

/*! \brief An object keeps its keys in order. */
using Json = nlohmann::ordered_json;

/*! \brief Throws std::invalid_argument, whose message starts with `what`. */
Json ParseJson(const std::string& text, const std::string& what);

std::string JsonText(const Json& json);

bool IsInt64(const Json& json);

}  // namespace llama_cpp

#endif  // LLAMA_CPP_CHAT_JSON_TEXT_H_
