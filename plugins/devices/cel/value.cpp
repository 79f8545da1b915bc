#include "value.hpp"

#include <cmath>
#include <utility>

namespace hoist::cel {
namespace {

bool is_in_range(Type type, Wide number) {
  constexpr Wide billion = 1'000'000'000;
  if (type == Type::integer || type == Type::duration) return number >= INT64_MIN && number <= INT64_MAX;
  if (type == Type::unsigned_integer) return number >= 0 && number <= UINT64_MAX;
  if (type == Type::timestamp) return number >= -62'135'596'800 * billion && number < 253'402'300'800 * billion;
  constexpr Wide largest_quantity = Wide{1} << 120U;
  return number > -largest_quantity && number < largest_quantity;
}

template <class Number>
int order_of(Number left, Number right) {
  return left < right ? -1 : (right < left ? 1 : 0);
}

bool maps_are_equal(const Value& left, const Value& right, Budget& budget) {
  for (size_t i = 0; i < left.items().size(); i += 2) {
    const Value* other = find_in_map(right, left.items()[i], budget);
    if (other == nullptr || !equal(left.items()[i + 1], *other, budget)) return false;
  }
  return true;
}

}  // namespace

void Budget::spend(uint64_t steps) {
  if (steps > left_) throw Refusal("the expression is past the limit of " + std::to_string(most_steps) + " steps");
  left_ -= steps;
}

std::string_view name_of(Type type) {
  switch (type) {
    // clang-format off
    case Type::null: return "null_type";
    case Type::boolean: return "bool";
    case Type::integer: return "int";
    case Type::unsigned_integer: return "uint";
    case Type::real: return "double";
    case Type::string: return "string";
    case Type::bytes: return "bytes";
    case Type::list: return "list";
    case Type::map: return "map";
    case Type::optional: return "optional_type";
    case Type::type: return "type";
    case Type::duration: return "google.protobuf.Duration";
    case Type::timestamp: return "google.protobuf.Timestamp";
    case Type::quantity: return "kubernetes.Quantity";
    case Type::version: return "kubernetes.Semver";
    case Type::address: return "net.IP";
    case Type::network: return "net.CIDR";
    case Type::url: return "kubernetes.URL";
    case Type::format: return "kubernetes.NamedFormat";
      // clang-format on
  }
  return "";
}

struct Value::Body {
  std::string text;
  std::vector<Value> items;
};

Value::Value(Type type, Wide number) : number_(number), type_(type) {
  if (!is_in_range(type, number)) throw Error(std::string(name_of(type)) + " overflow");
}

Value::Value(Type type, std::string text, Wide number)
    : number_(number), body_(std::make_shared<Body>(Body{std::move(text), {}})), type_(type) {}

Value::Value(Type type, std::vector<Value> items, Wide number)
    : number_(number), body_(std::make_shared<Body>(Body{{}, std::move(items)})), type_(type) {}

Value Value::real(double number) {
  Value value(Type::real, Wide{0});
  value.real_ = number;
  return value;
}

Value Value::list(std::vector<Value> items) { return {Type::list, std::move(items), 0}; }
Value Value::map(std::vector<Value> entries, bool open) { return {Type::map, std::move(entries), open ? 1 : 0}; }

Value Value::optional(std::optional<Value> content) {
  return {Type::optional, content ? std::vector{*content} : std::vector<Value>(), 0};
}

const std::string& Value::text() const {
  static const std::string none;
  return body_ ? body_->text : none;
}

const std::vector<Value>& Value::items() const {
  static const std::vector<Value> none;
  return body_ ? body_->items : none;
}

bool equal(const Value& left, const Value& right, Budget& budget) {
  budget.spend_on_bytes(left.text().size());
  if (left.is_number() && right.is_number()) {
    const bool is_real = left.is(Type::real) || right.is(Type::real);
    return is_real ? left.as_double() == right.as_double() : left.number() == right.number();
  }
  if (left.type() != right.type() || left.items().size() != right.items().size()) return false;
  if (left.is(Type::version)) return compare_versions(left.text(), right.text()) == 0;
  if (left.is(Type::map)) return maps_are_equal(left, right, budget);
  for (size_t i = 0; i < left.items().size(); ++i) {
    if (!equal(left.items()[i], right.items()[i], budget)) return false;
  }
  return left.number() == right.number() && left.text() == right.text();
}

int compare(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    if (!left.is(Type::real) && !right.is(Type::real)) return order_of(left.number(), right.number());
    if (std::isnan(left.as_double()) || std::isnan(right.as_double())) throw Error("NaN values cannot be ordered");
    return order_of(left.as_double(), right.as_double());
  }
  if (left.type() == right.type()) {
    if (left.is(Type::string) || left.is(Type::bytes)) return left.text().compare(right.text());
    if (left.is(Type::boolean) || left.is(Type::duration) || left.is(Type::timestamp)) {
      return order_of(left.number(), right.number());
    }
  }
  throw Error("no such overload: " + std::string(name_of(left.type())) + " and " + std::string(name_of(right.type())) +
              " have no order");
}

const Value* find_in_map(const Value& map, const Value& key, Budget& budget) {
  const std::vector<Value>& entries = map.items();
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (equal(entries[i], key, budget)) return &entries[i + 1];
  }
  return nullptr;
}

bool list_contains(const Value& list, const Value& wanted, Budget& budget) {
  for (const Value& item : list.items()) {
    if (equal(wanted, item, budget)) return true;
  }
  return false;
}

}  // namespace hoist::cel
