#include "manifest/decode/trace.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <hoist/suggest.hpp>
#include <set>
#include <unordered_set>
#include <utility>

#include "document/csv.hpp"
#include "document/document.hpp"
#include "document/whole_number.hpp"

namespace hoist::manifest {
namespace {

constexpr std::string_view gpu_resource = "nvidia.com/gpu";
constexpr std::string_view gpu_model_label = "nvidia.com/gpu.product";
constexpr std::string_view identifying_column = "cpu_milli";

template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

std::string seconds_text(Time time) {
  return join(std::to_string(time / second), ".", std::to_string(second + time % second).substr(1));
}

/// Spreadsheets capitalise names, and people write "CPU milli".
std::string as_column_names(std::string text) {
  for (char& letter : text) {
    letter = letter == ' ' || letter == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

/// The start of a source, in which to look for the names of columns.
std::string head_of(document::Source& source) {
  constexpr size_t lookahead = 4096;
  return as_column_names(std::string(source.peek(lookahead).substr(0, lookahead)));
}

class Converter {
 public:
  explicit Converter(document::Source& source) : source_(source) {}

  std::string run() {
    const char separator = read_header();
    const bool of_nodes = has("sn");
    of_nodes
        ? check_columns({"sn", "cpu_milli", "memory_mib"}, {"gpu", "model"})
        : check_columns({"name", "cpu_milli", "memory_mib"}, {"num_gpu", "gpu_spec", "creation_time", "scheduled_time",
                                                              "deletion_time", "namespace", "queue", "priority"});
    std::string text;
    for (uint32_t line = 1; document::read_row(source_, separator, row_); line = row_.line) {
      while (row_.cells.size() > header_.cells.size() && row_.cells.back().empty()) row_.cells.pop_back();
      if (row_.cells.size() != header_.cells.size()) {
        source_.fail(row_.line,
                     join("has ", std::to_string(row_.cells.size()), row_.cells.size() == 1 ? " cell" : " cells",
                          ", but there are ", std::to_string(header_.cells.size()), " columns"));
      }
      refuse_totals(of_nodes ? "sn" : "name");
      text.append(row_.line - line, '\n').append(of_nodes ? node() : pod());
    }
    return text;
  }

 private:
  /// Skips any title above the header. Returns the separator, which the header reveals because no column name holds
  /// one.
  char read_header() {
    using document::byte_order_mark;
    if (source_.peek(byte_order_mark.size()).starts_with(byte_order_mark)) source_.skip(byte_order_mark.size());
    const std::string head = head_of(source_);
    const size_t at = head.find(identifying_column);
    const size_t start = at == std::string::npos ? 0 : head.find_last_of("\r\n", at) + 1;
    const size_t mark = head.find_first_of(",;\t", start);
    const char separator = mark == std::string::npos ? ',' : head[mark];
    source_.skip(start);
    document::read_row(source_, separator, header_);
    while (!header_.cells.empty() && header_.cells.back().empty()) header_.cells.pop_back();
    for (std::string& name : header_.cells) name = as_column_names(name);
    return separator;
  }

  /// Other columns are ignored, unless one looks like a typo for a missing one, whose absence would go unnoticed.
  void check_columns(std::initializer_list<std::string_view> required,
                     std::initializer_list<std::string_view> optional) const {
    const uint32_t line = std::max(header_.line, 1U);
    if (!std::ranges::all_of(required, [this](std::string_view column) { return has(column); })) {
      source_.fail(line,
                   "a trace starts with the names of its columns: cpu_milli, memory_mib, and sn for nodes or name "
                   "for pods");
    }
    std::set<std::string_view> seen;
    for (const std::string& name : header_.cells) {
      const std::string column = "the column " + document::quote(name);
      if (!name.empty() && !seen.insert(name).second) source_.fail(line, column + " is given twice");
      for (const std::string_view meant : optional) {
        if (has(meant) || edit_distance(name, meant) > (meant.size() > 6 ? 2U : 1U)) continue;
        source_.fail(line, join(column, " is unknown; did you mean ", document::quote(meant), "?"));
      }
    }
  }

  std::string node() {
    const std::string name = unique_name("sn");
    return join(R"({"apiVersion":"v1","kind":"Node","metadata":{"name":)", name,
                R"(,"labels":{"kubernetes.io/hostname":)", name, member(gpu_model_label, cell("model")),
                R"(}},"status":{"allocatable":{"pods":1000,)", resources("gpu"), "}}}");
  }

  std::string pod() {
    const std::string priority = cell("priority").empty() ? "" : std::to_string(number<int32_t>("priority"));
    const std::string class_name = priority.empty() ? "" : "trace-" + priority;
    std::string text;
    if (!priority.empty() && classes_.insert(class_name).second) {
      text = join(R"({"apiVersion":"scheduling.k8s.io/v1","kind":"PriorityClass","metadata":{"name":)",
                  quoted(class_name), R"(},"value":)", priority, "}");
    }
    return join(text, R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":)", unique_name("name"),
                member("namespace", cell("namespace")), object("labels", member("queue", cell("queue"))),
                object("annotations", times()),
                R"(},"spec":{"containers":[{"name":"main","image":"trace","resources":{"limits":{)",
                resources("num_gpu"), "}}}]", member("priorityClassName", class_name), affinity(), "}}");
  }

  std::string resources(std::string_view gpu_column) {
    const uint64_t gpus = cell(gpu_column).empty() ? 0 : number<uint64_t>(gpu_column);
    return join(R"("cpu":")", std::to_string(number<uint64_t>("cpu_milli")), R"(m","memory":")",
                std::to_string(number<uint64_t>("memory_mib")), R"(Mi")",
                member(gpu_resource, gpus > 0 ? std::to_string(gpus) : ""));
  }

  /// A pod that the trace never saw scheduled runs for as long as it was there.
  std::string times() {
    const Time created = time("creation_time").value_or(0);
    const Time started = time("scheduled_time").value_or(created);
    const std::optional<Time> deleted = time("deletion_time");
    if (deleted && *deleted < started) fail("deletion_time", "is before the pod began");
    return member(arrival_annotation, seconds_text(created)) +
           member(run_annotation, deleted ? seconds_text(*deleted - started) : "");
  }

  std::string affinity() {
    std::string models;
    for (std::string_view rest = cell("gpu_spec"); !rest.empty();) {
      const size_t end = std::min(rest.find('|'), rest.size());
      models.append(models.empty() ? "" : ",").append(quoted(rest.substr(0, end)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    if (models.empty()) return {};
    return join(R"(,"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":)",
                R"({"nodeSelectorTerms":[{"matchExpressions":[{"key":")", gpu_model_label,
                R"(","operator":"In","values":[)", models, "]}]}]}}}");
  }

  /// As manifests, a second row of one name would replace the first.
  std::string unique_name(std::string_view column) {
    if (cell(column).empty()) fail(column, "is not a name");
    if (!names_.insert(join(cell("namespace"), "/", cell(column))).second) fail(column, "is in an earlier row too");
    return quoted(cell(column));
  }

  template <class Number>
  Number number(std::string_view column) const {
    // pandas writes 2.0 and spreadsheets 8.0E+03, but 8.000 is eight to some and eight thousand to others.
    const std::string_view text = cell(column);
    if (text.size() > 4 && text.ends_with(".000")) fail(column, "is ambiguous; write it without the point");
    const auto whole = document::as_whole(parse_number<double>(text).value_or(NAN));
    if (!whole || !std::in_range<Number>(*whole)) {
      fail(column, std::is_signed_v<Number> ? "is not a whole number" : "is not a whole number from 0");
    }
    return static_cast<Number>(whole.value_or(0));
  }

  /// A spreadsheet's row of totals would pass for a node or a pod as large as all the others together.
  void refuse_totals(std::string_view name_column) {
    const auto cpu = number<uint64_t>("cpu_milli");
    if (names_.size() > 1 && cpu == cpu_above_ &&
        as_column_names(std::string(cell(name_column))).find("total") != std::string::npos) {
      fail(name_column, "is the sum of the rows above it; remove this row");
    }
    cpu_above_ += cpu;
  }

  std::optional<Time> time(std::string_view column) const {
    const std::optional<Time> parsed = parse_seconds(cell(column));
    if (!parsed && !cell(column).empty()) fail(column, "is not a number of seconds from 0 to 4e9");
    return parsed;
  }

  bool has(std::string_view column) const { return std::ranges::find(header_.cells, column) != header_.cells.end(); }
  /// Empty if there is no such column.
  std::string_view cell(std::string_view column) const {
    const size_t at = std::ranges::find(header_.cells, column) - header_.cells.begin();
    return at < row_.cells.size() ? row_.cells[at] : std::string_view();
  }
  [[noreturn]] void fail(std::string_view column, std::string_view cause) const {
    source_.fail(row_.line, join(column, ": ", document::quote(cell(column)), " ", cause));
  }

  std::string quoted(std::string_view text) { return document::to_json(pool_.string(text)); }
  /// These two give a member with a comma before it, or nothing if it would be empty.
  std::string member(std::string_view key, std::string_view text) {
    return text.empty() ? "" : join(",\"", key, "\":", quoted(text));
  }
  static std::string object(std::string_view key, std::string_view members) {
    return members.empty() ? "" : join(",\"", key, "\":{", members.substr(1), "}");
  }

  document::Source& source_;
  document::CsvRow header_;
  document::CsvRow row_;
  model::ValuePool pool_;
  std::unordered_set<std::string> names_;
  std::unordered_set<std::string> classes_;
  uint64_t cpu_above_ = 0;
};

}  // namespace

std::optional<Time> parse_seconds(std::string_view text) {
  constexpr double most = 4e9;
  const auto seconds = parse_number<double>(text);
  if (!seconds || !(*seconds >= 0 && *seconds <= most)) return std::nullopt;
  // To the microsecond, which a double still holds at the limit.
  return std::llround(*seconds * 1e6) * 1000;
}

bool has_csv_name(std::string_view path) { return as_column_names(std::string(path)).ends_with(".csv"); }

bool is_trace(document::Source& source) {
  const std::string head = head_of(source);
  const size_t at = head.find(identifying_column);
  if (at == std::string::npos) return false;
  // No manifest has the word before its first colon, brace or comment.
  return at < head.find_first_of(":{#\n") || has_csv_name(source.origin());
}

std::string trace_manifests(document::Source& source) { return Converter(source).run(); }

}  // namespace hoist::manifest
