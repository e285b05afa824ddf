#include "json_schema.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>

#include "chat/json_text.h"
#include "number_range.h"
#include "string_pattern.h"

namespace llama_cpp {
namespace {

// White space and digits have limits, since a small model may write them for ever.
constexpr char kCommonRules[] = R"(
space ::= | " " | "\n" [ \t]{0,20}
comma ::= "," space
character ::= [\x20-\x21\x23-\x5B\x5D-\U0010FFFF] | "\\" (["\\/bfnrt] | "u" unit)
unit ::= [0-9a-cA-Ce-fE-F] [0-9a-fA-F]{3} | [dD] [0-7] [0-9a-fA-F]{2}
string ::= "\"" character* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,17})
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
member ::= string ":" space value
value ::= string | number | "true" | "false" | "null" | array | object
array ::= "[" space (value (comma value)* space)? "]"
object ::= "{" space (member (comma member)* space)? "}"
)";

template <typename Words>
bool Holds(const Words& words, std::string_view word) {
  return std::find(std::begin(words), std::end(words), word) != std::end(words);
}

constexpr std::string_view kAnnotations[] = {"$comment",    "$defs",      "$schema",     "default",
                                             "definitions", "deprecated", "description", "examples",
                                             "readOnly",    "title",      "writeOnly"};

struct Type {
  std::string_view name;
  // Between spaces.
  std::string_view keywords;
};

constexpr std::string_view kBounds = " minimum maximum exclusiveMinimum exclusiveMaximum ";
constexpr Type kTypes[] = {{"object", " properties required additionalProperties "},
                           {"array", " items prefixItems minItems maxItems "},
                           {"string", " minLength maxLength pattern format "},
                           {"number", kBounds},
                           {"integer", kBounds},
                           {"boolean", ""},
                           {"null", ""}};

constexpr int64_t kNoLimit = -1;
// llama.cpp repeats an item at most 2,000 times.
constexpr int64_t kBlock = 1000;

std::string Quoted(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) (quoted += c == '"' || c == '\\' ? "\\" : "") += c;
  return quoted + "\"";
}

std::string Either(const std::vector<std::string>& choices) {
  std::string text;
  for (const std::string& choice : choices) (text += text.empty() ? "" : " | ") += choice;
  return text;
}

// One schema, which knows the keywords that were looked at.
class Node {
 public:
  Node(const Json& json, std::string path) : json_(json), path_(std::move(path)) {}

  [[noreturn]] void Refuse(const std::string& reason) const {
    throw std::invalid_argument("the JSON schema, at " + path_ + ": " + reason);
  }

  const Json& json() const { return json_; }

  Node Child(const Json& json, const std::string& step) const { return {json, path_ + "/" + step}; }

  const Json* Take(const std::string& keyword) {
    taken_.insert(keyword);
    const auto found = json_.find(keyword);
    return found == json_.end() ? nullptr : &*found;
  }

  const Json* Take(const std::string& keyword, Json::value_t kind) {
    const Json* found = Take(keyword);
    if (found && found->type() != kind) {
      Refuse(keyword + " must be of the type " + Json(kind).type_name());
    }
    return found;
  }

  int64_t TakeCount(const std::string& keyword, int64_t otherwise) {
    const Json* found = Take(keyword);
    if (!found) return otherwise;
    if (!IsInt64(*found) || found->get<int64_t>() < 0) Refuse(keyword + " must be a count");
    return found->get<int64_t>();
  }

  bool HasKeywordOf(const Type& type) const {
    for (auto at = json_.begin(); at != json_.end(); ++at) {
      if (type.keywords.find(" " + at.key() + " ") != type.keywords.npos) return true;
    }
    return false;
  }

  void RefuseWhatIsLeft() const {
    for (auto at = json_.begin(); at != json_.end(); ++at) {
      const std::string& key = at.key();
      if (taken_.contains(key) || key.starts_with("x-") || Holds(kAnnotations, key)) {
        continue;
      }
      Refuse(key + " cannot be enforced here" + (key == "oneOf" ? "; write anyOf" : ""));
    }
  }

 private:
  const Json& json_;
  std::string path_;
  std::set<std::string> taken_;
};

class Converter {
 public:
  explicit Converter(const Json& root) : root_(root) {}

  std::string Grammar() {
    const std::string root = Reference(Node(root_, "#"), "#");
    return "root ::= " + root + kCommonRules + rules_;
  }

 private:
  using Kind = Json::value_t;

  std::string NewName() { return "r" + std::to_string(++count_); }

  std::string Define(const std::string& name, const std::string& body) {
    rules_ += name + " ::= " + body + "\n";
    return name;
  }

  std::string Rule(const std::string& body) { return Define(NewName(), body); }

  std::string Visit(Node node) {
    if (node.json().is_boolean() && node.json().get<bool>()) return "value";
    if (!node.json().is_object()) node.Refuse("a schema must be an object, or true");
    if (++depth_ > 100) node.Refuse("references are nested too deep");
    // Further down, it would change what a reference means.
    if (&node.json() == &root_) node.Take("$id");
    const std::string body = Body(node);
    node.RefuseWhatIsLeft();
    --depth_;
    return Rule(body);
  }

  std::string Body(Node& node) {
    if (const Json* target = node.Take("$ref", Kind::string)) {
      return Reference(node, target->get<std::string>());
    }
    for (const std::string keyword : {"anyOf", "allOf"}) {
      const Json* parts = node.Take(keyword, Kind::array);
      if (!parts) continue;
      if (parts->empty()) node.Refuse(keyword + " is empty");
      if (keyword == "allOf" && parts->size() > 1) node.Refuse("allOf can have only one schema");
      return Either(VisitEach(node, keyword, *parts));
    }
    const std::vector<std::string> types = TypesOf(node);
    if (const Json* only = node.Take("const")) return Constants(node, Json::array({*only}), types);
    if (const Json* listed = node.Take("enum", Kind::array)) return Constants(node, *listed, types);
    std::vector<std::string> choices;
    for (const std::string& type : types) choices.push_back(OfType(node, type));
    return choices.empty() ? "value" : Either(choices);
  }

  std::vector<std::string> VisitEach(const Node& node, const std::string& keyword,
                                     const Json& schemas) {
    std::vector<std::string> rules;
    for (const Json& schema : schemas) {
      rules.push_back(Visit(node.Child(schema, keyword + "/" + std::to_string(rules.size()))));
    }
    return rules;
  }

  std::string Reference(const Node& node, const std::string& target) {
    if (references_.contains(target)) return references_[target];
    if (!target.starts_with('#')) node.Refuse("$ref must start with #");
    const Json* found;
    try {
      found = &root_.at(Json::json_pointer(target.substr(1)));
    } catch (const Json::exception&) {
      node.Refuse("there is no " + target);
    }
    const std::string name = references_[target] = NewName();
    return Define(name, Visit(Node(*found, target)));
  }

  // With no `type`, the keywords tell.
  static std::vector<std::string> TypesOf(Node& node) {
    const Json* given = node.Take("type");
    if (!given) {
      for (const Type& type : kTypes) {
        if (node.HasKeywordOf(type)) return {std::string(type.name)};
      }
      return {};
    }
    if (given->empty()) node.Refuse("type is empty");
    std::vector<std::string> names;
    for (const Json& name : given->is_array() ? *given : Json::array({*given})) {
      names.push_back(name.is_string() ? name.get<std::string>() : "");
      const auto is_named = [&](const Type& type) { return type.name == names.back(); };
      if (std::none_of(std::begin(kTypes), std::end(kTypes), is_named)) {
        node.Refuse("there is no type " + JsonText(name));
      }
    }
    return names;
  }

  static std::string Constants(const Node& node, const Json& values,
                               const std::vector<std::string>& types) {
    std::vector<std::string> choices;
    for (const Json& value : values) {
      if (types.empty() || Holds(types, value.type_name()) ||
          (value.is_number_integer() && Holds(types, "integer"))) {
        choices.push_back(Quoted(JsonText(value)));
      }
    }
    if (choices.empty()) node.Refuse("no value fits");
    return Either(choices);
  }

  std::string OfType(Node& node, const std::string& type) {
    if (type == "object") return Object(node);
    if (type == "array") return Array(node);
    if (type == "string") return String(node);
    if (type == "boolean") return R"("true" | "false")";
    return type == "null" ? R"("null")" : Number(node, type);
  }

  // Only the named properties are written, in their order. With none named, any may be.
  std::string Object(Node& node) {
    const Json* named = node.Take("properties", Kind::object);
    const Json* needed = node.Take("required", Kind::array);
    const Json* others = node.Take("additionalProperties");
    const bool is_closed = others && others->is_boolean() && !others->get<bool>();
    const std::string other =
        others && !is_closed ? Visit(node.Child(*others, "additionalProperties")) : "value";
    std::vector<std::pair<std::string, std::string>> members;
    for (size_t i = 0; named && i < named->size(); ++i) {
      const auto at = std::next(named->begin(), i);
      members.emplace_back(at.key(), Visit(node.Child(*at, "properties/" + at.key())));
    }
    std::set<std::string> required;
    for (size_t i = 0; needed && i < needed->size(); ++i) {
      if (!(*needed)[i].is_string()) node.Refuse("required must list names");
      const std::string name = (*needed)[i].get<std::string>();
      if (!required.insert(name).second || (named && named->contains(name))) continue;
      if (is_closed) node.Refuse(name + " is required, and is not among the properties");
      members.emplace_back(name, other);
    }
    if (members.empty() && !named && !is_closed) {
      const std::string member = Rule(R"(string ":" space )" + other);
      return R"("{" space ()" + member + " (comma " + member + R"()* space)? "}")";
    }
    // From each member on: if it may be the first that is written, and if one came before it.
    std::string first = Rule(R"("")"), later = "space";
    for (auto at = members.rbegin(); at != members.rend(); ++at) {
      const std::string member = Quoted(JsonText(at->first) + ":") + " space " + at->second;
      const bool is_required = required.contains(at->first);
      first = Rule(member + " " + later + (is_required ? "" : " | " + first));
      later = Rule("(comma " + member + (is_required ? ") " : ")? ") + later);
    }
    return R"("{" space )" + first + R"( "}")";
  }

  std::string Array(Node& node) {
    const Json* leading = node.Take("prefixItems", Kind::array);
    const Json* items = node.Take("items");
    std::vector<std::string> fixed;
    if (leading) fixed = VisitEach(node, "prefixItems", *leading);
    const bool is_closed = items && items->is_boolean() && !items->get<bool>();
    const std::string item = items && !is_closed ? Visit(node.Child(*items, "items")) : "value";
    const int64_t least = node.TakeCount("minItems", 0);
    int64_t most = node.TakeCount("maxItems", kNoLimit);
    // A tuple is written whole, and ends there unless more is asked for.
    const int64_t size = fixed.size();
    if (is_closed || (leading && !items && least <= size)) {
      most = most == kNoLimit ? size : std::min(most, size);
    }
    if (most != kNoLimit && least > most) node.Refuse("no array fits");
    if (most == 0) return R"("[]")";
    const bool may_be_empty = fixed.empty() && least == 0;
    if (fixed.empty()) fixed.push_back(item);
    if (most != kNoLimit && most < size) fixed.resize(most);
    std::string body;
    for (const std::string& rule : fixed) body += (body.empty() ? "" : " comma ") + rule;
    const int64_t done = fixed.size();
    body += " " + Repeated(node, Rule("comma " + item), std::max<int64_t>(least - done, 0),
                           most == kNoLimit ? kNoLimit : most - done);
    return R"("[" space ()" + body + (may_be_empty ? " space)?" : " space)") + R"( "]")";
  }

  // A keyword that is not taken beside a format or a pattern is refused later.
  std::string String(Node& node) {
    std::string body;
    const Json* format = node.Take("format", Kind::string);
    const Json* pattern = format ? nullptr : node.Take("pattern", Kind::string);
    if (format || pattern) {
      try {
        body = GrammarOfPattern(format ? PatternOfFormat(format->get<std::string>())
                                       : pattern->get<std::string>());
      } catch (const std::invalid_argument& error) {
        node.Refuse(error.what());
      }
    } else {
      const int64_t least = node.TakeCount("minLength", 0);
      const int64_t most = node.TakeCount("maxLength", kNoLimit);
      if (most != kNoLimit && least > most) node.Refuse("no string fits");
      body = Repeated(node, "character", least, most);
    }
    return R"("\"" )" + body + R"( "\"")";
  }

  std::string Number(Node& node, const std::string& type) {
    NumberRange range(type == "integer");
    bool is_bounded = false;
    for (const std::string key : {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}) {
      const Json* bound = node.Take(key);
      if (!bound) continue;
      if (!bound->is_number()) node.Refuse(key + " must be a number");
      range.Limit(bound->get<double>(), key.ends_with("inimum"), key.starts_with("exclusive"));
      is_bounded = true;
    }
    if (!is_bounded) return type;
    const std::string grammar = range.Grammar();
    if (grammar.empty()) node.Refuse("no " + type + " that can be written fits the bounds");
    return grammar;
  }

  std::string Repeated(const Node& node, const std::string& item, int64_t least, int64_t most) {
    if (least > kBlock) node.Refuse("a least length cannot be over " + std::to_string(kBlock));
    const auto times = [&](int64_t from, int64_t to) {
      return item + "{" + std::to_string(from) + "," + std::to_string(to) + "}";
    };
    const std::string start = times(least, least) + " ";
    if (most == kNoLimit) return start + item + "*";
    const int64_t more = std::min(most - least, 1000 * kBlock);
    std::string rest = Rule(times(0, more % kBlock));
    if (more >= kBlock) {
      const std::string part = Rule(times(0, kBlock - 1)), whole = Rule(times(kBlock, kBlock));
      for (int64_t i = 0; i < more / kBlock; ++i) rest = Rule(part + " | " + whole + " " + rest);
    }
    return start + rest;
  }

  const Json& root_;
  std::string rules_;
  std::map<std::string, std::string> references_;
  int count_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string GrammarOfSchema(const std::string& schema) {
  return Converter(ParseJson(schema, "the JSON schema")).Grammar();
}

}  // namespace llama_cpp
