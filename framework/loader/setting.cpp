#include "loader/setting.hpp"

#include <algorithm>
#include <hoist/duration.hpp>
#include <hoist/suggest.hpp>

#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::loader {

void Setting::refuse(const std::string& cause) const { throw model::InputError(place() + ": " + cause); }

void Setting::expected(const std::string& what) const {
  std::string found(value_.text());
  if (!value_) found = "nothing";
  if (value_.is_string()) found = '"' + found + '"';
  if (value_.is_array()) found = "a list";
  if (value_.is_object()) found = "an object";
  refuse("expected " + what + ", found " + found);
}

Setting Setting::below(Value value, const std::string& step) const {
  Setting child(value, file_);
  child.path_ = path_ + step;
  return child;
}

Value Setting::object() const {
  if (value_ && !value_.is_object()) expected("an object");
  return value_;
}

Setting Setting::operator[](std::string_view key) const {
  return below(object()[key], (path_.empty() ? "" : ".") + std::string(key));
}

void Setting::allow_keys(const std::vector<std::string_view>& keys) const {
  for (const Member member : object().members()) {
    const std::string key(member.key.text());
    if (std::ranges::find(keys, key) == keys.end()) refuse("unknown key \"" + key + '"' + suggest(key, keys));
  }
}

std::vector<Setting> Setting::items() const {
  if (value_ && !value_.is_array()) expected("a list");
  std::vector<Setting> settings;
  for (const Value item : value_.items()) settings.push_back(below(item, '[' + std::to_string(settings.size()) + ']'));
  return settings;
}

std::string Setting::text() const {
  if (!value_.is_string() || value_.text().empty()) expected("a name");
  return std::string(value_.text());
}

bool Setting::boolean() const {
  if (!value_.is_boolean()) expected("true or false");
  return value_.is_true();
}

int32_t Setting::integer(int32_t least, int32_t most) const {
  const auto number = value_.is_number() ? value_.integer() : std::nullopt;
  if (!number || *number < least || *number > most) {
    expected("a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return static_cast<int32_t>(*number);
}

std::chrono::nanoseconds Setting::duration() const {
  const auto parsed = parse_duration(value_.text());
  if (!parsed) expected("a duration such as 15s");
  return std::chrono::nanoseconds(*parsed);
}

Setting read_configuration(model::ValuePool& pool, const std::filesystem::path& file) {
  const Setting root(document::read(pool, file), file);
  if (root.object()["kind"] != "ConfigMap") return root;
  const Value data = root["data"].object();
  std::vector<Member> found;
  for (const Member entry : data.members()) {
    if (data.size() == 1 || entry.value.text().find("KubeSchedulerConfiguration") != std::string_view::npos) {
      found.push_back(entry);
    }
  }
  if (found.size() != 1) {
    root["data"].refuse("expected one entry with a KubeSchedulerConfiguration, found " + std::to_string(found.size()));
  }
  const std::string origin = file.string() + ": data[" + std::string(found.front().key.text()) + "]";
  return {document::parse(pool, found.front().value.text(), origin), origin};
}

}  // namespace hoist::loader
