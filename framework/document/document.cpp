#include "document/document.hpp"

#include "document/stream.hpp"
#include "model/input_error.hpp"

namespace hoist::document {
namespace {

class OneDocument final : public Sink {
 public:
  OneDocument(model::ValuePool& pool, Source& source) : pool_(pool), source_(source) {}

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
  void repeated_key(Value key, bool /*outermost*/) override {
    source_.fail(line_of(key), "the key " + quote(key.text()) + " is given twice");
  }

  model::ValuePool& pool_;
  Source& source_;
  Value found_;
};

}  // namespace

Value parse(model::ValuePool& pool, std::string_view text, std::string_view origin) {
  Source source(text, origin);
  return OneDocument(pool, source).read();
}

Value read(model::ValuePool& pool, const std::filesystem::path& file) {
  Source source(file);
  return OneDocument(pool, source).read();
}

}  // namespace hoist::document
