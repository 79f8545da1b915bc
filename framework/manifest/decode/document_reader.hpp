#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "document/stream.hpp"
#include "manifest/decode/decoder.hpp"
#include "manifest/store/store.hpp"
#include "manifest/validate/validator.hpp"

namespace hoist::manifest {

/// Reads files one document or list item at a time, validates each object, and stores the fields that are needed.
class DocumentReader final : document::Sink {
 public:
  DocumentReader(Editor& editor, const Kinds& kinds, Warnings& warnings, std::function<void(size_t)> progress);

  void read(const std::filesystem::path& path, Store& store);
  void read(document::Source& source, Store& store);

  /// The namespace of the objects from now on that name none.
  void set_default_namespace(std::string_view name) { default_namespace_ = name; }

  const std::map<std::string, size_t>& skipped() const { return skipped_; }
  /// The files so far, for a message.
  std::string origins() const;

 private:
  /// The type of a list's items that do not give their own, as in a PodList.
  struct Implied {
    std::string_view api_version;
    std::string_view kind;
  };

  bool item(Value item, Value head) override;
  void document(Value document) override;
  void repeated_key(Value key, bool outermost) override;

  Implied implied_by(Value list) const;
  void take(Value value, Implied implied);
  void skip(Value object, std::string_view api_version, std::string_view kind);
  void store(Value object, const KindInfo& kind);
  Subject at(Value value) const { return {{&files_.back(), document::line_of(value)}}; }

  const Kinds& kinds_;
  Warnings& warnings_;
  Validator validator_;
  Decoder decoder_;
  std::function<void(size_t)> progress_;

  std::deque<std::string> files_;
  std::map<std::string, size_t> skipped_;
  size_t count_ = 0;
  size_t unnamed_ = 0;
  Store* store_ = nullptr;
  std::string default_namespace_ = "default";
};

}  // namespace hoist::manifest
