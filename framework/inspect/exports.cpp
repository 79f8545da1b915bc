#include "inspect/exports.hpp"

#include <link.h>

#include <algorithm>
#include <fstream>
#include <set>

namespace hoist::inspect {
namespace {

template <class Entry>
std::vector<Entry> read_entries(std::ifstream& file, size_t offset, size_t bytes) {
  std::vector<Entry> entries(bytes / sizeof(Entry));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(entries.data()), static_cast<std::streamsize>(entries.size() * sizeof(Entry)));
  if (!file) throw std::runtime_error("its symbol table cannot be read");
  return entries;
}

}  // namespace

// Boost.DLL's library_info reads the static symbols too, and so cannot tell what the version script hid.
std::vector<std::string> exported_symbols(const std::filesystem::path& library) {
  std::ifstream file(library, std::ios::binary);
  const auto header = read_entries<ElfW(Ehdr)>(file, 0, sizeof(ElfW(Ehdr))).front();
  const auto sections = read_entries<ElfW(Shdr)>(file, header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr)));
  const auto table = std::ranges::find(sections, SHT_DYNSYM, &ElfW(Shdr)::sh_type);
  if (table == sections.end()) throw std::runtime_error("it has no section of dynamic symbols");
  auto text = read_entries<char>(file, sections.at(table->sh_link).sh_offset, sections.at(table->sh_link).sh_size);
  text.push_back('\0');

  std::set<std::string> names;
  for (const auto& symbol : read_entries<ElfW(Sym)>(file, table->sh_offset, table->sh_size)) {
    const bool defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
    if (defined && ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) names.emplace(&text.at(symbol.st_name));
  }
  for (const char* linkers_own : {"_init", "_fini", "_edata", "_end", "__bss_start"}) names.erase(linkers_own);
  return {names.begin(), names.end()};
}

}  // namespace hoist::inspect
