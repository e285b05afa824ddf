// llama_runner: answers a prompt, or continues token ids, and says how fast.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "ggml_host.h"
#include "npy.h"
#include "program.h"
#include "session.h"

namespace runner {

const char* const kProgram = "llama_runner";
const char* const kUsage =
    "usage: llama_runner run MODEL.gguf (--prompt FILE | --input IDS.npy) [--output LOGITS.npy]\n"
    "                    [--tokens N] [--threads N] [--repeat N] [--on cpu|opencl]";

namespace {

using llama_cpp::Session;
using llama_cpp::Tokens;

Tokens ReadIds(const Session& session, const std::string& path) {
  const Array array = ReadNpy(path);
  const size_t size = array.dtype.bits / 8;
  const size_t count = array.data.size() / size;
  if (array.dtype.code != kInt || size < 4 || array.shape.empty() ||
      size_t(array.shape.back()) != count) {
    throw Failure{kWrongInput, path + " must hold one row of token ids, as int32 or int64"};
  }
  Tokens ids;
  for (size_t i = 0; i < count; ++i) {
    int64_t id = 0;
    std::memcpy(&id, &array.data[i * size], size);
    if (size == 4) id = int32_t(id);
    if (id < 0 || id >= session.vocabulary_size()) {
      throw Failure{kWrongInput, path + " holds the id " + std::to_string(id) +
                                     ", and the model has " +
                                     Counted(session.vocabulary_size(), "token")};
    }
    ids.push_back(id);
  }
  return ids;
}

Tokens ReadPrompt(const Session& session, const std::string& path) {
  const std::string text = ReadFile(path);
  const bool is_chat = session.generates() && llama_cpp::HasChatTemplate(session.model());
  std::fprintf(stderr, "the prompt is %s\n", is_chat ? "a chat message" : "plain text");
  return is_chat ? llama_cpp::ChatFormat(session.model()).Prompt({{"user", text}})
                 : llama_cpp::PlainPrompt(session.model(), text);
}

void PrintRate(const char* label, size_t count, std::vector<double> times) {
  std::sort(times.begin(), times.end());
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  std::printf("%s: %s, %.2f tokens/s\n", label, Counted(count, "token").c_str(),
              count * 1e3 / median);
}

void WriteResult(const Session& session, const std::string& path) {
  const std::span<const float> result = session.Result();
  const std::string bytes(reinterpret_cast<const char*>(result.data()), result.size_bytes());
  WriteNpy(path, {kFloat32, {int64_t(result.size())}, bytes});
}

// An answer stops at its end. Ids run on, so that every run does the same work.
Tokens Generate(Session& session, const Options& options, bool prints) {
  const bool is_text = options.inputs.empty();
  Tokens tokens;
  bool is_cut_short = false;
  while (session.generates() && tokens.size() < size_t(options.tokens)) {
    is_cut_short = !tokens.empty() && !session.Append(tokens.back());
    if (is_cut_short) break;
    const std::span<const float> logits = session.Result();
    const llama_token token = std::max_element(logits.begin(), logits.end()) - logits.begin();
    tokens.push_back(token);
    if (is_text && session.IsEnd(token)) break;
    if (!prints) continue;
    PrintText(is_text ? llama_cpp::Piece(session.model(), token) : std::to_string(token) + " ");
  }
  if (prints && !tokens.empty()) PrintText("\n");
  if (prints && is_cut_short) std::fputs("the answer ends at the model's last position\n", stderr);
  return tokens;
}

void Run(const Options& options) {
  Session session(llama_cpp::FromPath(options.model), options.on != "cpu");
  const Tokens prompt = options.inputs.empty() ? ReadPrompt(session, options.prompt)
                                               : ReadIds(session, options.inputs[0]);
  session.MakeContext(prompt.size() + options.tokens, options.threads);
  std::fprintf(stderr, "kernels: %s%s\n", session.is_on_gpu() ? "opencl, and " : "",
               ggml_host::CpuLevel(llama_print_system_info()));

  std::vector<double> reading, generating;
  size_t generated = 0;
  for (int run = 0; run < options.repeat; ++run) {
    session.Forget();
    double start = Milliseconds();
    session.Start(prompt);
    session.Result();
    reading.push_back(Milliseconds() - start);
    if (run == 0 && !options.outputs.empty()) WriteResult(session, options.outputs[0]);
    start = Milliseconds();
    generated = Generate(session, options, run == 0).size();
    generating.push_back(Milliseconds() - start);
  }
  PrintRate("prompt", prompt.size(), reading);
  // The first token comes with the prompt.
  if (generated > 1) PrintRate("generation", generated - 1, generating);
}

}  // namespace

void Main(const Options& options) {
  if (options.model.empty() || options.inputs.size() + !options.prompt.empty() != 1 ||
      options.outputs.size() > 1) {
    throw Failure{kWrongInput, kUsage};
  }
  try {
    Run(options);
  } catch (const std::invalid_argument& error) {
    throw Failure{kWrongInput, error.what()};
  } catch (const std::runtime_error& error) {
    throw Failure{kFailed, error.what()};
  }
}

}  // namespace runner
