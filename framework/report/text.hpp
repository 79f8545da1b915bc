#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// Words and figures for people.
namespace hoist::report {

/// `text` with each byte that a terminal could act on written as \xNN: control characters, marks that reorder a line,
/// and what is not UTF-8.
std::string printable(std::string_view text);
/// The columns that printable text takes on a terminal.
size_t width(std::string_view text);

/// "12,345".
std::string figure(uint64_t number);
/// "1 pod", "12,345 pods".
std::string counted(uint64_t number, std::string_view noun);
/// Of a resource, in the units of hoist_resource: "1,250.5" cpu, "1.5Gi" memory, "5,500" pods.
std::string amount(std::string_view resource, int64_t units);
/// "37%". Only all is 100%, and only nothing is 0%.
std::string percent(double part, double whole);
/// "420 µs", "12.3 ms", "4.56 s".
std::string duration(double seconds);
/// "a, b and 3 more", where `shown` are the first of `total`.
std::string listing(std::span<const std::string> shown, size_t total);

}  // namespace hoist::report
