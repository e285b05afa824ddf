#include "python_values.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "json_text.h"
#include "unicode.h"

namespace jinja::python {
namespace {

using Values = std::vector<value>;
constexpr size_t kNowhere = std::string::npos;
// This fits a Java thread's stack.
constexpr int kDeepestNesting = 200;
thread_local int nesting = 0;

value Text(const string& text) { return mk_val<value_string>(text); }

value List(const Values& items) { return mk_val<value_array>(items); }

string TextOf(const value& any) { return any->is_undefined() ? string() : any->as_string(); }

bool IsAbsent(const value& any) { return any->is_undefined() || any->is_none(); }

// Each byte keeps its mark.
string Between(const string& text, size_t from, size_t to) {
  string result;
  size_t at = 0;
  for (const string_part& part : text.parts) {
    const size_t first = std::max(from, at), end = std::min(to, at + part.val.size());
    if (first < end) {
      result.parts.push_back({part.is_input, part.val.substr(first - at, end - first)});
    }
    at += part.val.size();
  }
  return result;
}

Values Characters(const string& text) {
  Values characters;
  for (const string_part& part : text.parts) {
    for (size_t at = 0, size; at < part.val.size(); at += size) {
      size = common_utf8_sequence_length(part.val[at]);
      characters.push_back(Text(string(part.val.substr(at, size), part.is_input)));
    }
  }
  return characters;
}

string Joined(const Values& items, const string& separator = {}) {
  string result;
  for (const value& item : items) {
    if (&item != items.data()) result.append(separator);
    result.append(TextOf(item));
  }
  return result;
}

bool IsSpace(const value& character) {
  const uint32_t c = common_parse_utf8_codepoint(character->val_str.str(), 0).codepoint;
  return (c >= 9 && c <= 13) || (c >= 0x1c && c <= 0x20) || (c >= 0x2000 && c <= 0x200a) ||
         std::u32string_view(U"\x85\xa0\x1680\x2028\x2029\x202f\x205f\x3000").find(c) != kNowhere;
}

value Strip(const func_args& call) {
  const value listed = call.get_kwarg_or_pos("chars", 1);
  const auto goes = [&](const value& character) {
    if (IsAbsent(listed)) return IsSpace(character);
    return listed->as_string().str().find(character->val_str.str()) != kNowhere;
  };
  const string text = TextOf(call.get_pos(0));
  const Values characters = Characters(text);
  auto first = characters.begin(), end = characters.end();
  size_t from = 0, to = text.length();
  while (call.func_name != "rstrip" && first != end && goes(*first)) {
    from += (*first++)->val_str.length();
  }
  while (call.func_name != "lstrip" && first != end && goes(end[-1])) {
    to -= (*--end)->val_str.length();
  }
  return Text(Between(text, from, to));
}

// A negative `cuts` is no limit.
Values Pieces(const string& text, const std::string& separator, int64_t cuts,
              bool from_the_end = false) {
  if (separator.empty()) throw raised_exception("empty separator");
  const std::string bytes = text.str();
  Values pieces;
  size_t from = 0, to = bytes.size();
  for (; cuts != 0; --cuts) {
    const std::string_view rest(bytes.data(), to);
    const size_t at = from_the_end ? rest.rfind(separator) : rest.find(separator, from);
    if (at == kNowhere) break;
    const size_t after = at + separator.size();
    pieces.push_back(Text(from_the_end ? Between(text, after, to) : Between(text, from, at)));
    (from_the_end ? to : from) = from_the_end ? at : after;
  }
  pieces.push_back(Text(Between(text, from, to)));
  if (from_the_end) std::reverse(pieces.begin(), pieces.end());
  return pieces;
}

Values Words(const string& text, int64_t cuts, bool from_the_end) {
  Values characters = Characters(text), words;
  if (from_the_end) std::reverse(characters.begin(), characters.end());
  const auto last = characters.end();
  for (auto at = characters.begin(); (at = std::find_if_not(at, last, IsSpace)) != last;) {
    Values word(at, cuts-- == 0 ? last : std::find_if(at, last, IsSpace));
    at += word.size();
    if (from_the_end) std::reverse(word.begin(), word.end());
    words.push_back(Text(Joined(word)));
  }
  if (from_the_end) std::reverse(words.begin(), words.end());
  return words;
}

int64_t Limit(const value& given) { return IsAbsent(given) ? -1 : given->as_int(); }

value Split(const func_args& call) {
  const string text = TextOf(call.get_pos(0));
  const value separator = call.get_kwarg_or_pos("sep", 1);
  const int64_t cuts = Limit(call.get_kwarg_or_pos("maxsplit", 2));
  const bool from_the_end = call.func_name == "rsplit";
  return List(IsAbsent(separator) ? Words(text, cuts, from_the_end)
                                  : Pieces(text, TextOf(separator).str(), cuts, from_the_end));
}

value Replace(const func_args& call) {
  const Values kept = Pieces(TextOf(call.get_pos(0)), TextOf(call.get_pos(1)).str(),
                             Limit(call.get_kwarg_or_pos("count", 3)));
  return Text(Joined(kept, TextOf(call.get_pos(2))));
}

value HasEnd(const func_args& call) {
  const std::string text = TextOf(call.get_pos(0)).str();
  const value asked = call.get_pos(1);
  const Values ends = is_val<value_array>(asked) ? asked->as_array() : Values{asked};
  return mk_val<value_bool>(std::any_of(ends.begin(), ends.end(), [&](const value& one) {
    const std::string end = TextOf(one).str();
    return call.func_name == "startswith" ? text.starts_with(end) : text.ends_with(end);
  }));
}

value Indent(const func_args& call) {
  const value width = call.get_kwarg_or_pos("width", 1);
  const string margin = is_val<value_string>(width)
                            ? width->as_string()
                            : std::string(IsAbsent(width) ? 4 : width->as_int(), ' ');
  Values lines = Pieces(TextOf(call.get_pos(0)), "\n", -1);
  for (value& line : lines) {
    if (&line == lines.data() ? call.get_kwarg_or_pos("first", 2)->as_bool()
                              : line->as_bool() || call.get_kwarg_or_pos("blank", 3)->as_bool()) {
      line = Text(Joined({Text(margin), line}));
    }
  }
  return Text(Joined(lines, std::string("\n")));
}

value Attribute(const value& item, const value& name) {
  value none = mk_val<value_undefined>();
  if (name->is_undefined()) return item;
  return is_val<value_object>(item) || is_val<value_array>(item) ? item->at(name, none) : none;
}

value JoinFilter(const func_args& call) {
  Values items = Items(call.get_pos(0))->val_arr;
  for (value& item : items) item = Attribute(item, call.get_kwarg_or_pos("attribute", 2));
  return Text(Joined(items, TextOf(call.get_kwarg_or_pos("d", 1))));
}

value JoinMethod(const func_args& call) {
  return Text(Joined(Items(call.get_pos(1))->val_arr, TextOf(call.get_pos(0))));
}

// select, reject, selectattr and rejectattr.
value Select(const func_args& call) {
  const size_t test = call.func_name.ends_with("attr") ? 2 : 1;
  const value items = Items(call.get_pos(0));
  Values kept;
  for (const value& item : items->val_arr) {
    value verdict = test == 2 ? Attribute(item, call.get_pos(1)) : item;
    if (call.count() > test) {
      func_args question(call.ctx);
      question.push_back(verdict);
      for (size_t i = test + 1; i < call.count(); ++i) question.push_back(call.get_pos(i));
      verdict = global_builtins().at("test_is_" + TextOf(call.get_pos(test)).str())(question);
    }
    if (verdict->as_bool() == call.func_name.starts_with("select")) kept.push_back(item);
  }
  return List(kept);
}

value Unique(const func_args& call) {
  const value items = Items(call.get_pos(0));
  const auto key = [&](const value& item) {
    const value own = Attribute(item, call.get_kwarg_or_pos("attribute", 2));
    const bool is_exact = call.get_kwarg_or_pos("case_sensitive", 1)->as_bool();
    return is_exact || !is_val<value_string>(own) ? own : Text(own->as_string().lowercase());
  };
  Values kept;
  for (const value& item : items->val_arr) {
    const auto is_same = [&](const value& other) { return *key(other) == *key(item); };
    if (std::none_of(kept.begin(), kept.end(), is_same)) kept.push_back(item);
  }
  return List(kept);
}

// The engine has these filters for lists alone.
value AsList(const func_args& call) {
  const value whole = call.get_pos(0), items = Items(whole);
  func_args on_items(call.ctx);
  on_items.push_back(items);
  for (size_t i = 1; i < call.count(); ++i) on_items.push_back(call.get_pos(i));
  const value result = items->get_builtins().at(call.func_name)(on_items);
  const bool stays_text = call.func_name == "slice" || call.func_name == "reverse";
  return stays_text && is_val<value_string>(whole) ? Text(Joined(result->val_arr)) : result;
}

value Default(const func_args& call) {
  const value given = call.get_pos(0), other = call.get_kwarg_or_pos("default_value", 1);
  const bool is_missing =
      call.get_kwarg_or_pos("boolean", 2)->as_bool() ? !given->as_bool() : given->is_undefined();
  return !is_missing ? given : other->is_undefined() ? Text({}) : other;
}

value AsString(const func_args& call) { return Text(TextOf(call.get_pos(0))); }

// JSON is data, whoever wrote the strings in it.
value Json(const func_args& call) {
  const value json = global_builtins().at("tojson")(call);
  json->val_str.mark_input();
  return json;
}

struct Entry {
  std::string_view name;
  func_hptr* function;
};

constexpr Entry kStringMethods[] = {
    {"endswith", HasEnd}, {"join", JoinMethod},   {"lstrip", Strip},
    {"replace", Replace}, {"rsplit", Split},      {"rstrip", Strip},
    {"split", Split},     {"startswith", HasEnd}, {"strip", Strip},
};

constexpr Entry kFilters[] = {
    {"default", Default}, {"first", AsList},      {"indent", Indent}, {"join", JoinFilter},
    {"last", AsList},     {"length", AsList},     {"list", AsList},   {"map", AsList},
    {"max", AsList},      {"min", AsList},        {"reject", Select}, {"rejectattr", Select},
    {"replace", Replace}, {"reverse", AsList},    {"safe", AsString}, {"select", Select},
    {"slice", AsList},    {"selectattr", Select}, {"sort", AsList},   {"string", AsString},
    {"strip", Strip},     {"tojson", Json},       {"unique", Unique},
};

template <size_t kCount>
func_hptr* Find(const Entry (&table)[kCount], std::string_view name) {
  for (const Entry& entry : table) {
    if (entry.name == name) return entry.function;
  }
  return nullptr;
}

value Divide(const std::string& sign, const value& left, const value& right) {
  if (right->val_flt == 0) throw raised_exception("division by zero");
  const double times = std::floor(left->val_flt / right->val_flt);
  const double result = sign == "//" ? times : left->val_flt - times * right->val_flt;
  if (is_val<value_float>(left) || is_val<value_float>(right)) return mk_val<value_float>(result);
  return mk_val<value_int>(result);
}

}  // namespace

func_hptr* Builtin(const std::string& name, const value& input, bool is_filter) {
  if (is_filter) return Find(kFilters, name);
  return is_val<value_string>(input) ? Find(kStringMethods, name) : nullptr;
}

value Operate(const std::string& sign, const value& left, const value& right) {
  if (sign == "~") return Text(Joined({left, right}));
  if ((sign == "//" || sign == "%") && left->is_numeric() && right->is_numeric()) {
    return Divide(sign, left, right);
  }
  if ((sign == "in" || sign == "not in") &&
      (is_val<value_array>(right) || is_val<value_object>(right))) {
    const auto items = Items(right);
    const bool is_in = std::any_of(items->val_arr.begin(), items->val_arr.end(),
                                   [&](const value& item) { return *item == *left; });
    return mk_val<value_bool>(is_in == (sign == "in"));
  }
  if ((sign[0] == '<' || sign[0] == '>') && is_val<value_string>(left) &&
      is_val<value_string>(right)) {
    const int order = left->val_str.str().compare(right->val_str.str());
    return mk_val<value_bool>(order == 0 ? sign.ends_with('=') : (order < 0) == (sign[0] == '<'));
  }
  return nullptr;
}

std::string FloatText(double number) { return llama_cpp::JsonText(number); }

value Items(const value& whole) {
  if (is_val<value_string>(whole)) return List(Characters(whole->val_str));
  if (IsAbsent(whole)) return List({});
  if (!is_val<value_object>(whole)) return List(whole->as_array());
  Values keys;
  for (const auto& pair : whole->val_obj) keys.push_back(pair.first);
  return List(keys);
}

bool IsGiven(const statement_ptr& parameter, size_t place, const func_args& arguments) {
  const auto* with_default = cast_stmt<keyword_argument_expression>(parameter);
  const auto* name = with_default ? cast_stmt<identifier>(with_default->key) : nullptr;
  return !name || arguments.get_kwarg(name->val, nullptr) ||
         (place < arguments.count() && !is_val<value_kwarg>(arguments.get_pos(place)));
}

Nesting::Nesting() {
  if (nesting == kDeepestNesting) throw std::runtime_error("the template recurses too deep");
  ++nesting;
}

Nesting::~Nesting() { --nesting; }

}  // namespace jinja::python
