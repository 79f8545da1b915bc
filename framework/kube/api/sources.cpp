#include "kube/api/sources.hpp"

#include <hoist/json.hpp>

#include "document/document.hpp"
#include "kube/io/log.hpp"
#include "kube/io/transfer.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

void check_size(const std::string& text) {
  constexpr size_t most_mebibytes = 2;
  if (text.size() <= most_mebibytes << 20) return;
  throw model::InputError("it is larger than " + std::to_string(most_mebibytes) + " MiB");
}

}  // namespace

Task<std::string> SourceReader::fetch() {
  if (source_.url.empty()) {
    std::string text = document::read_text(source_.file);
    check_size(text);
    co_return text;
  }
  const Server server{.url = source_.url};
  const Identity anonymous;
  const HttpRequest request{.timeout = 10s, .compressed = true};
  Transfer transfer(loop_, server, anonymous, request);
  while (!transfer.finished()) {
    co_await transfer.progress();
    check_size(transfer.body());
  }
  if (!transfer.error().empty()) throw model::InputError(transfer.error());
  if (transfer.status() != 200) throw model::InputError("HTTP " + std::to_string(transfer.status()));
  co_return std::move(transfer.body());
}

Task<> SourceReader::read() {
  try {
    const std::string text = co_await fetch();
    const size_t first = text.find_first_not_of(" \t\r\n");
    const bool is_document = (first != std::string::npos && (text[first] == '{' || text[first] == '[')) ||
                             source_.file.extension() == ".yaml" || source_.file.extension() == ".yml" ||
                             source_.file.extension() == ".json";
    model::ValuePool pool;
    const std::string content = is_document
                                    ? R"(,"data":)" + document::to_json(document::parse(pool, text, "its content"))
                                    : R"(,"text":)" + json_string(text);
    // Text that is not UTF-8 would make the whole object unreadable.
    document::parse(pool, '{' + content.substr(1) + '}', "its content");
    content_ = content;
    error_.clear();
  } catch (const model::InputError& error) {
    error_ = error.what();
  }
}

std::string SourceReader::object() const {
  return R"({"apiVersion":")" HOIST_SOURCE_API_VERSION R"(","kind":")" HOIST_SOURCE_KIND R"(","metadata":{"name":)" +
         json_string(source_.name) + '}' + content_ + (error_.empty() ? "" : R"(,"error":)" + json_string(error_)) +
         '}';
}

std::string read_source(const loader::Source& source) {
  EventLoop loop;
  SourceReader reader(loop, source);
  loop.run(reader.read());
  if (!reader.error().empty()) log_warning("cannot read the source " + source.name + ": " + reader.error());
  return reader.object();
}

}  // namespace hoist::kube
