// Parses and runs CEL. Only the evaluator's own exceptions may come out, and parentheses must not change a result.
#include <cstdlib>

#include "cel/program.hpp"

namespace {

using namespace hoist::cel;

/// Nothing if the expression is refused.
std::optional<std::string> outcome(const std::string& source) {
  const Value attributes = Value::map({Value::string("model"), Value::string("Acme H100"), Value::string("index"),
                                       Value::integer(3), Value::string("memory"), parse_quantity_value("80Gi")});
  try {
    const Value result = Program(source, "g").evaluate(attributes);
    return std::string(name_of(result.type())) + std::to_string(static_cast<int64_t>(result.number())) + result.text();
  } catch (const Error& error) {
    return error.what();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string source(reinterpret_cast<const char*>(data), size);
  const auto plain = outcome(source);
  const auto wrapped = plain ? outcome("(" + source + "\n)") : std::nullopt;
  if (wrapped && wrapped != plain) std::abort();
  return 0;
}
