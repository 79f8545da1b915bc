#include "offline/plan/simplex.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hoist::offline::planning {
namespace {

constexpr double tiny = 1e-10;

/// The dual simplex method, with bounds on the variables. It starts from buying nothing, and each step meets the row
/// that is furthest from its need. A step may take thousands of variables to their other bound at once, so the steps
/// are about as many as the rows. The last columns are the rows' surpluses.
class DualSimplex {
 public:
  explicit DualSimplex(const LinearProgram& program)
      : offers_(program.prices.size()), reduced_(program.prices), most_(program.most) {
    const size_t width = offers_ + program.rows.size();
    reduced_.resize(width);
    most_.resize(width, std::numeric_limits<double>::infinity());
    states_.resize(width);
    for (size_t i = 0; i < program.rows.size(); ++i) {
      Row& row = rows_.emplace_back(Row{std::vector<double>(width), offers_ + i, -program.needs[i]});
      std::ranges::transform(program.rows[i], row.terms.begin(), std::negate());
      row.terms[row.basic] = 1;
      states_[row.basic] = State::basic;
    }
  }

  /// Returns false if there is nothing more to do.
  bool step() {
    const auto worst = std::ranges::max_element(rows_, {}, [this](const Row& row) { return violation(row); });
    if (worst == rows_.end() || violation(*worst) < tiny) return false;
    const std::vector<size_t> columns = helpful_columns(*worst);
    for (const size_t column : columns) {
      if (column == columns.back() || std::abs(worst->terms[column]) * most_[column] >= violation(*worst)) {
        pivot(*worst, column);
        return true;
      }
      flip(column);
    }
    return false;
  }

  std::vector<double> amounts() const {
    std::vector<double> amounts(offers_);
    for (size_t j = 0; j < offers_; ++j) amounts[j] = states_[j] == State::at_most ? most_[j] : 0;
    for (const Row& row : rows_) {
      if (row.basic < offers_) amounts[row.basic] = std::clamp(row.value, 0.0, most_[row.basic]);
    }
    return amounts;
  }
  double dual(size_t row) const { return std::max(0.0, reduced_[offers_ + row]); }

 private:
  enum class State { at_zero, at_most, basic };
  struct Row {
    std::vector<double> terms;
    size_t basic;
    double value;  ///< of the basic variable
  };

  double violation(const Row& row) const { return std::max(-row.value, row.value - most_[row.basic]); }

  /// The columns that would move the row's variable toward its range, the cheapest first.
  std::vector<size_t> helpful_columns(const Row& row) const {
    std::vector<std::pair<double, size_t>> ranked;
    for (size_t j = 0; j < states_.size(); ++j) {
      const double help = (row.value < 0) == (states_[j] == State::at_zero) ? -row.terms[j] : row.terms[j];
      if (states_[j] != State::basic && most_[j] > 0 && help > tiny)
        ranked.emplace_back(std::abs(reduced_[j]) / help, j);
    }
    std::ranges::sort(ranked);
    std::vector<size_t> columns;
    for (const auto& [ratio, column] : ranked) columns.push_back(column);
    return columns;
  }

  void move(size_t column, double change) {
    for (Row& row : rows_) row.value -= row.terms[column] * change;
  }

  void flip(size_t column) {
    const bool rises = states_[column] == State::at_zero;
    move(column, rises ? most_[column] : -most_[column]);
    states_[column] = rises ? State::at_most : State::at_zero;
  }

  void pivot(Row& leaving, size_t column) {
    const bool is_low = leaving.value < 0;
    const double term = leaving.terms[column];
    const double change = (leaving.value - (is_low ? 0 : most_[leaving.basic])) / term;
    move(column, change);
    leaving.value = (states_[column] == State::at_most ? most_[column] : 0) + change;
    states_[leaving.basic] = is_low ? State::at_zero : State::at_most;
    states_[leaving.basic = column] = State::basic;

    for (double& each : leaving.terms) each /= term;
    const auto eliminate = [&](std::vector<double>& terms) {
      const double factor = terms[column];
      if (factor == 0) return;
      for (size_t j = 0; j < terms.size(); ++j) terms[j] -= factor * leaving.terms[j];
    };
    for (Row& row : rows_) {
      if (&row != &leaving) eliminate(row.terms);
    }
    eliminate(reduced_);
  }

  size_t offers_;
  std::vector<double> reduced_;
  std::vector<double> most_;
  std::vector<State> states_;
  std::vector<Row> rows_;
};

}  // namespace

LinearSolution solve(const LinearProgram& program) {
  DualSimplex simplex(program);
  for (size_t steps = 100 + 5 * program.rows.size(); steps > 0 && simplex.step();) --steps;

  LinearSolution solution{simplex.amounts()};
  std::vector<double> excess = program.prices;
  for (size_t i = 0; i < program.rows.size(); ++i) {
    const double dual = simplex.dual(i);
    solution.bound += dual * program.needs[i];
    for (size_t j = 0; j < excess.size(); ++j) excess[j] -= dual * program.rows[i][j];
  }
  for (size_t j = 0; j < excess.size(); ++j) solution.bound += std::min(0.0, excess[j]) * program.most[j];
  solution.bound = std::max(0.0, solution.bound);
  return solution;
}

}  // namespace hoist::offline::planning
