#include <algorithm>
#include <array>

#include "functions.hpp"

namespace hoist::cel {
namespace {

auto ascending(Budget& budget) {
  return [&budget](const Value& left, const Value& right) {
    budget.spend_on_bytes(left.text().size());
    return compare(left, right) < 0;
  };
}

Value is_sorted(Call call) {
  return Value::boolean(std::is_sorted(call[0].items().begin(), call[0].items().end(), ascending(call.budget)));
}

template <bool greatest>
Value extreme(Call call) {
  const std::vector<Value>& items = call[0].items();
  if (items.empty()) throw Error(std::string(greatest ? "max" : "min") + " called on empty list");
  return greatest ? *std::max_element(items.begin(), items.end(), ascending(call.budget))
                  : *std::min_element(items.begin(), items.end(), ascending(call.budget));
}

Value sum(Call call) {
  std::optional<Value> total;
  for (const Value& item : call[0].items()) {
    if (!item.is_number() && !item.is(Type::duration)) throw Error("no such overload: sum needs numbers or durations");
    total = total ? add(*total, item) : item;
  }
  return total.value_or(Value::integer(0));
}

template <bool last>
Value position_of(Call call) {
  const std::vector<Value>& items = call[0].items();
  for (size_t tried = 0; tried < items.size(); ++tried) {
    const size_t index = last ? items.size() - 1 - tried : tried;
    if (equal(items[index], call[1], call.budget)) return Value::integer(index);
  }
  return Value::integer(-1);
}

size_t count_among(const Value& wanted, const Value& list, Budget& budget) {
  return std::count_if(wanted.items().begin(), wanted.items().end(),
                       [&](const Value& item) { return list_contains(list, item, budget); });
}

bool includes(const Value& list, const Value& part, Budget& budget) {
  return count_among(part, list, budget) == part.items().size();
}

Value equivalent(Call call) {
  return Value::boolean(includes(call[0], call[1], call.budget) && includes(call[1], call[0], call.budget));
}

Value sort(Call call) {
  std::vector<Value> items = call[0].items();
  // Numbers of different types have no strict order, which sorting needs.
  if (std::any_of(items.begin(), items.end(), [&](const Value& item) { return item.type() != items[0].type(); })) {
    throw Error("list elements must have the same type");
  }
  std::sort(items.begin(), items.end(), ascending(call.budget));
  return Value::list(std::move(items));
}

Value distinct(Call call) {
  std::vector<Value> kept;
  for (const Value& item : call[0].items()) {
    const auto is_same = [&](const Value& other) { return equal(item, other, call.budget); };
    if (std::none_of(kept.begin(), kept.end(), is_same)) kept.push_back(item);
  }
  return Value::list(std::move(kept));
}

Value slice(Call call) {
  const std::vector<Value>& items = call[0].items();
  if (call.number(1) < 0 || call.number(1) > call.number(2) || call.number(2) > static_cast<Wide>(items.size())) {
    throw Error("cannot slice(" + to_string(call[1]) + ", " + to_string(call[2]) + ")");
  }
  const auto at = [&](size_t argument) { return items.begin() + static_cast<ptrdiff_t>(call.number(argument)); };
  return Value::list({at(1), at(2)});
}

void flatten_into(std::vector<Value>& flat, const Value& list, Wide depth, Budget& budget) {
  for (const Value& item : list.items()) {
    budget.spend(1);
    depth > 0 && item.is(Type::list) ? flatten_into(flat, item, depth - 1, budget) : flat.push_back(item);
  }
}

Value flatten(Call call) {
  const Wide depth = call.size() == 2 ? call.number(1) : 1;
  if (depth < 0) throw Error("level must be non-negative");
  std::vector<Value> flat;
  flatten_into(flat, call[0], depth, call.budget);
  return Value::list(std::move(flat));
}

Value range(Call call) {
  call.budget.spend(static_cast<uint64_t>(std::max<Wide>(0, call.number(0))));
  std::vector<Value> numbers;
  for (Wide number = 0; number < call.number(0); ++number) numbers.push_back(Value::integer(number));
  return Value::list(std::move(numbers));
}

template <bool last>
Value end_of(Call call) {
  const std::vector<Value>& items = call[0].items();
  return Value::optional(items.empty() ? std::nullopt : std::optional(last ? items.back() : items.front()));
}

constexpr std::array list_table{
    Function{".isSorted", "l", is_sorted},
    Function{".min", "l", extreme<false>},
    Function{".max", "l", extreme<true>},
    Function{".sum", "l", sum},
    Function{".indexOf", "l*", position_of<false>},
    Function{".lastIndexOf", "l*", position_of<true>},
    Function{"sets.contains", "ll", [](Call call) { return Value::boolean(includes(call[0], call[1], call.budget)); }},
    Function{"sets.equivalent", "ll", equivalent},
    Function{"sets.intersects", "ll",
             [](Call call) { return Value::boolean(count_among(call[0], call[1], call.budget) > 0); }},
    Function{".sort", "l", sort},
    Function{".distinct", "l", distinct},
    Function{".reverse", "l",
             [](Call call) {
               return Value::list({call[0].items().rbegin(), call[0].items().rend()});
             }},
    Function{".slice", "lii", slice},
    Function{".flatten", "l", flatten},
    Function{".flatten", "li", flatten},
    Function{"lists.range", "i", range},
    Function{".first", "l", end_of<false>},
    Function{".last", "l", end_of<true>},
};

}  // namespace

Library list_functions() { return list_table; }

}  // namespace hoist::cel
