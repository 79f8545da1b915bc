#include "loader/library.hpp"

#include "loader/library_search.hpp"
#include "scratch.hpp"

namespace hoist::loader::test {

TEST_CASE("a broken library is refused with its file and the cause") {
  const auto [name, cause] = GENERATE(table<std::string, std::string>({
      {"absent", "cannot be loaded: No such file or directory"},
      {"no_entry", "is no hoist plugin: it does not export hoist_entry"},
      {"other_major", "was built for plugin ABI 99"},
      {"unresolved", "cannot be loaded: undefined symbol: defined_nowhere"},
      {"no_plugins", "exports no plugins"},
      {"no_size", "has a plugin without a name, or whose `size` is not set"},
      {"no_create", "has a plugin, Broken, that lacks `create`"},
      {"same_name", "exports two plugins named Broken"},
  }));
  const bool private_copy = GENERATE(false, true);
  const fs::path file = fixture(name);
  CHECK_THAT(refusal([&] { open_library(file, private_copy); }), Contains(file.string() + " " + cause));
}

TEST_CASE("a file that is no library, or half of one, is refused") {
  const Scratch scratch;
  const fs::path text = scratch.write("libtext.so", std::string(200, 'x'));
  CHECK_THAT(refusal([&] { open_library(text); }), Contains("invalid ELF header"));
  CHECK_THAT(refusal([&] { open_library(text.parent_path()); }), Contains("it is not a file"));

  const fs::path half = scratch.copy(fixture("letters"), "libhalf.so");
  fs::resize_file(half, fs::file_size(half) / 4);
  CHECK_THAT(refusal([&] { open_library(half); }), Contains("cut short"));
}

TEST_CASE("a library from a later minor version loads, as far as this host knows it") {
  const Library library = open_library(fixture("newer_minor"));
  CHECK(library.abi_minor == HOIST_ABI_MINOR + 7);
  CHECK(library.plugins.at(0)->size == sizeof(hoist_plugin));
}

TEST_CASE("a plugin keeps its library loaded") {
  const auto plugin = open_library(fixture("letters"), true).plugins.at(1);
  CHECK(std::string(plugin->name) == "Beta");
  CHECK(std::string(plugin->description).empty());
}

TEST_CASE("private copies run the new code after a cp over a library that stays resident") {
  const Scratch scratch;
  const fs::path file = scratch.copy(fixture("version_one"), "libversioned.so");
  const Library old_library = open_library(file, true);
  scratch.copy(fixture("version_two"), "libversioned.so");
  const Library new_library = open_library(file, true);

  CHECK(std::string(old_library.plugins.at(0)->version) == "1");
  CHECK(std::string(new_library.plugins.at(0)->version) == "2");
  CHECK(new_library.file == file);
}

TEST_CASE("a library is found by path, by file name or by name") {
  const Scratch scratch;
  const fs::path beside = scratch.write("profiles/libseats.so", "");
  const fs::path first = scratch.write("first/libseats.so", "");
  const fs::path other = scratch.write("second/libother.so", "");
  scratch.write("second/libseats.so", "");
  const std::vector folders{first.parent_path(), other.parent_path()};
  const auto find = [&](const std::string& name) { return find_library(name, beside.parent_path(), folders); };

  CHECK(find("./libseats.so") == beside);
  CHECK(find("libseats.so") == beside);
  CHECK(find("seats") == first);
  CHECK(find("libother.so") == other);
  CHECK(find(other) == other);
  CHECK_THAT(refusal([&] { find("seets"); }), Contains(first.parent_path()) && Contains("did you mean \"seats\"?"));
}

}  // namespace hoist::loader::test
