#include "document/document.hpp"

#include "document/stream.hpp"
#include "model/input_error.hpp"

namespace hoist::document {
namespace {

class OneDocument final : public Sink {
 public:
  OneDocument(model::ValuePool& pool, Source& source, bool as_written = false)
      : pool_(pool), source_(source), as_written_(as_written) {}

  Value read() {
    stream(source_, *this);
    if (!found_) throw model::InputError(source_.origin() + ": is empty");
    return found_;
  }

 private:
  void document(Value document) override {
    if (found_) source_.fail(line_of(document), "a second document starts here, and only one is expected");
    found_ = pool_.copy(document);
  }
  bool wants_scalars_as_written() const override { return as_written_; }
  void repeated_key(Value key, bool /*outermost*/) override {
    source_.fail(line_of(key), "the key " + quote(key.text()) + " is given twice");
  }

  model::ValuePool& pool_;
  Source& source_;
  bool as_written_;
  Value found_;
};

}  // namespace

Value parse(model::ValuePool& pool, std::string_view text, std::string_view origin) {
  Source source(text, origin);
  return OneDocument(pool, source).read();
}

Value parse_as_written(model::ValuePool& pool, std::string_view text, std::string_view origin) {
  Source source(text, origin);
  return OneDocument(pool, source, true).read();
}

std::string read_text(const std::filesystem::path& file) {
  Source source(file);
  std::string text;
  for (std::string_view bytes = source.peek(); !bytes.empty(); bytes = source.peek()) {
    text += bytes;
    source.skip(bytes.size());
  }
  return text;
}

Value read(model::ValuePool& pool, const std::filesystem::path& file) {
  Source source(file);
  return OneDocument(pool, source).read();
}

}  // namespace hoist::document
