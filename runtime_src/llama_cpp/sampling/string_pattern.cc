#include "string_pattern.h"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "unicode.h"

namespace llama_cpp {
namespace {

// Ranges of code points, with both ends.
using Characters = std::vector<std::pair<char32_t, char32_t>>;
constexpr char32_t kLast = 0x10FFFF;

Characters AllBut(Characters ranges) {
  std::sort(ranges.begin(), ranges.end());
  Characters rest;
  char32_t next = 0;
  for (const auto& [first, last] : ranges) {
    if (first > next) rest.emplace_back(next, first - 1);
    next = std::max<char32_t>(next, last + 1);
  }
  if (next <= kLast) rest.emplace_back(next, kLast);
  return rest;
}

Characters Joined(Characters some, const Characters& more) {
  some.insert(some.end(), more.begin(), more.end());
  return some;
}

// Dialects differ on whether \d, \w and \s reach past ASCII, so a negation that holds one stays in
// it.
const Characters kBeyondAscii = {{0x1C, 0x1F}, {0x80, kLast}};

class Parser {
 public:
  explicit Parser(const std::string& pattern) : pattern_(pattern) {}

  std::string Grammar() {
    const std::string grammar = Choices(0);
    if (!IsAtEnd()) Refuse("has a ) too many");
    return grammar;
  }

 private:
  [[noreturn]] void Refuse(const std::string& reason) const {
    throw std::invalid_argument("the pattern " + pattern_ + " " + reason);
  }

  bool IsAtEnd() const { return at_ == pattern_.size(); }

  bool IsAt(std::string_view signs) const {
    return !IsAtEnd() && signs.find(pattern_[at_]) != signs.npos;
  }

  bool Skip(std::string_view text) {
    const bool is_there = std::string_view(pattern_).substr(at_).starts_with(text);
    if (is_there) at_ += text.size();
    return is_there;
  }

  char32_t Next() {
    if (IsAtEnd()) Refuse("ends too soon");
    const utf8_parse_result next = common_parse_utf8_codepoint(pattern_, at_);
    at_ += next.bytes_consumed;
    return next.codepoint;
  }

  std::string Choices(int depth) {
    if (depth > 40) Refuse("is nested too deep");
    std::string grammar;
    do {
      grammar += grammar.empty() ? "(" : " |";
      if (depth == 0) Skip("^");
      while (!IsAtEnd() && !IsAt("|)")) {
        if (depth == 0 && Skip("$")) {
          if (!IsAtEnd() && !IsAt("|")) Refuse("has a $ before its end");
          break;
        }
        grammar += " " + Atom(depth);
        grammar += Repetition();
      }
    } while (Skip("|"));
    return grammar + ")";
  }

  std::string Atom(int depth) {
    if (Skip("(")) {
      if (!Skip("?:") && IsAt("?")) Refuse("has a (?, of which only (?: is supported");
      const std::string group = Choices(depth + 1);
      if (!Skip(")")) Refuse("lacks a )");
      return group;
    }
    if (IsAt("^$*+?{")) Refuse(std::string("cannot have ") + pattern_[at_] + " where it does");
    if (Skip(".")) return Spelled(AllBut({{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}));
    return Spelled(Skip("[") ? Class() : Single());
  }

  std::string Repetition() {
    const size_t start = at_;
    if (IsAt("*+?")) {
      ++at_;
    } else if (Skip("{")) {
      while (IsAt("0123456789")) ++at_;
      const bool has_least = at_ > start + 1;
      if (Skip(",")) {
        while (IsAt("0123456789")) ++at_;
      }
      if (!has_least || !Skip("}")) Refuse("has a { that is no repetition");
    }
    const std::string repetition = pattern_.substr(start, at_ - start);
    // A lazy repetition matches the same texts.
    if (at_ > start) Skip("?");
    return repetition;
  }

  Characters Class() {
    const bool is_negated = Skip("^");
    Characters all;
    while (!Skip("]")) {
      const bool is_named = IsAtNamedClass();
      Characters some = Single();
      if (IsAt("-") && pattern_.compare(at_, 2, "-]") != 0) {
        ++at_;
        if (is_named || IsAtNamedClass()) Refuse("has a range that ends in a class");
        some[0].second = Single()[0].first;
        if (some[0].second < some[0].first) Refuse("has a range that runs backwards");
      }
      all = Joined(all, is_negated && is_named ? Joined(some, kBeyondAscii) : some);
    }
    return is_negated ? AllBut(all) : all;
  }

  bool IsAtNamedClass() const {
    return IsAt("\\") && std::string_view("dDwWsS").find(pattern_[at_ + 1]) != std::string::npos;
  }

  Characters Single() {
    char32_t code = Next();
    if (code != '\\') return {{code, code}};
    const bool is_word = !IsAtEnd() && std::isalnum(static_cast<unsigned char>(pattern_[at_]));
    code = Next();
    if (!is_word) return {{code, code}};
    const auto named = [&](const Characters& ranges) {
      return code >= 'a' ? ranges : AllBut(Joined(ranges, kBeyondAscii));
    };
    if (code == 'd' || code == 'D') return named({{'0', '9'}});
    if (code == 'w' || code == 'W') return named({{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}});
    if (code == 's' || code == 'S') return named({{'\t', '\r'}, {' ', ' '}});
    if (const size_t place = std::string_view("tnvfr").find(code); place != std::string::npos) {
      return {{'\t' + place, '\t' + place}};
    }
    if (code != 'x' && code != 'u')
      Refuse(std::string("has \\") + char(code) + ", which is not supported");
    const size_t start = at_, count = code == 'x' ? 2 : 4;
    while (at_ < start + count && IsAt("0123456789abcdefABCDEF")) ++at_;
    if (at_ < start + count) Refuse("has an escape with too few digits");
    code = std::stoul(pattern_.substr(start, count), nullptr, 16);
    return {{code, code}};
  }

  // JSON escapes some characters. The other control characters are never written.
  std::string Spelled(const Characters& ranges) const {
    std::string choices;
    const Characters escaped = {{0, 0x1F}, {'"', '"'}, {'\\', '\\'}, {0xD800, 0xDFFF}};
    for (const auto& [first, last] : AllBut(Joined(AllBut(ranges), escaped))) {
      char range[32];
      std::snprintf(range, sizeof(range), "\\U%08X-\\U%08X", unsigned(first), unsigned(last));
      choices += range;
    }
    if (!choices.empty()) choices = "[" + choices + "]";
    const std::pair<char32_t, const char*> escapes[] = {{'"', R"("\\\"")"},
                                                        {'\\', R"("\\\\")"},
                                                        {'\n', R"("\\n")"},
                                                        {'\r', R"("\\r")"},
                                                        {'\t', R"("\\t")"}};
    for (const auto& escape : escapes) {
      if (std::any_of(ranges.begin(), ranges.end(), [&](const auto& range) {
            return range.first <= escape.first && escape.first <= range.second;
          })) {
        (choices += choices.empty() ? "" : " | ") += escape.second;
      }
    }
    if (choices.empty()) Refuse("needs a character that cannot be written");
    return "(" + choices + ")";
  }

  const std::string& pattern_;
  size_t at_ = 0;
};

}  // namespace

std::string GrammarOfPattern(const std::string& pattern) { return Parser(pattern).Grammar(); }

std::string PatternOfFormat(const std::string& format) {
  const std::string leap_year = R"(([12]\d(0[48]|[2468][048]|[13579][26])|2000))";
  const std::string date = R"(([12]\d{3}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8]))"
                           R"(|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|)" +
                           leap_year + "-02-29)";
  const std::string clock = R"(([01]\d|2[0-3]):[0-5]\d)";
  const std::string time = clock + R"(:[0-5]\d(\.\d{1,6})?(Z|[+-])" + clock + ")";
  if (format == "date") return date;
  if (format == "time") return time;
  if (format == "date-time") return date + "T" + time;
  if (format == "uuid") return "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  throw std::invalid_argument("the format " + format + " cannot be enforced; give a pattern");
}

}  // namespace llama_cpp
