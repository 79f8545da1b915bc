// The yardstick of load.py: all that a program must do to hold a JSON file as nlohmann::json.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  if (!file) {
    std::cerr << "usage: bare_parse FILE.json\n";
    return 2;
  }
  std::ostringstream text;
  text << file.rdbuf();
  const auto document = nlohmann::json::parse(std::move(text).str(), nullptr, false);
  std::cout << document.size() << '\n' << std::flush;
  // Freeing the tree is no part of parsing.
  std::_Exit(document.is_discarded() ? 1 : 0);
}
