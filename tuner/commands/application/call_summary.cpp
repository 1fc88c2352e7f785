#include "tuner/commands/application/call_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "family/precision.hpp"

namespace hone {
namespace {

using preload::Shape;
using preload::Tally;
using TextRows = std::vector<std::vector<std::string>>;

double work_of(const Tally& product) {
  const Shape& shape = product.shape;
  double work = static_cast<double>(product.calls) * (is_complex(shape.precision) ? 4 : 1);
  for (const std::int64_t size : {shape.m, shape.n, shape.k, shape.batch}) {
    work *= static_cast<double>(size);
  }
  return work;
}

bool is_packed(const Tally& product) {
  const Shape& shape = product.shape;
  return product.leading == std::array{shape.transpose_a != 0 ? shape.k : shape.m,
                                       shape.transpose_b != 0 ? shape.n : shape.k, shape.m};
}

// Adds up the tallies that have the same key.
template <typename Key>
std::vector<Tally> summed_by(const std::vector<Tally>& tallies, Key Tally::*key) {
  std::map<Key, Tally> sums;
  for (const Tally& tally : tallies) {
    const auto [sum, is_first] = sums.emplace(tally.*key, tally);
    if (is_first) continue;
    sum->second.calls += tally.calls;
    sum->second.served += tally.served;
  }
  std::vector<Tally> summed;
  summed.reserve(sums.size());
  for (const auto& sum : sums) summed.push_back(sum.second);
  return summed;
}

TextRows routine_rows(const std::vector<Tally>& tallies) {
  std::vector<Tally> routines = summed_by(tallies, &Tally::routine);
  std::ranges::stable_sort(routines, std::greater(), &Tally::calls);
  TextRows rows = {{"routine", "calls", "served"}};
  for (const Tally& tally : routines) {
    rows.push_back(
        {tally.routine.data(), std::to_string(tally.calls), std::to_string(tally.served)});
  }
  return rows;
}

TextRows product_rows(const std::vector<Tally>& products) {
  constexpr std::size_t kMostRows = 12;
  double total = 0;
  for (const Tally& product : products) total += work_of(product);
  TextRows rows = {{"m x n x k", "batch", "transposes", "precision", "work", "calls", "served"}};
  const auto add_row = [&](std::vector<std::string> row, double work, const Tally& tally) {
    row.insert(row.end(), {fmt::format("{:.1f}%", 100 * work / total), std::to_string(tally.calls),
                           std::to_string(tally.served)});
    rows.push_back(std::move(row));
  };
  Tally rest;
  double rest_work = 0;
  for (const Tally& product : products) {
    const Shape& shape = product.shape;
    if (rows.size() > kMostRows) {
      rest.calls += product.calls;
      rest.served += product.served;
      rest_work += work_of(product);
      continue;
    }
    add_row({fmt::format("{} x {} x {}", shape.m, shape.n, shape.k), std::to_string(shape.batch),
             std::string{"NTC"[shape.transpose_a], "NTC"[shape.transpose_b]},
             std::to_string(number_of(shape.precision))},
            work_of(product), product);
  }
  if (rest.calls > 0) {
    add_row({fmt::format("{} more", products.size() - kMostRows), "", "", ""}, rest_work, rest);
  }
  return rows;
}

}  // namespace

std::vector<Tally> products_among(const std::vector<Tally>& tallies) {
  std::vector<Tally> products = summed_by(tallies, &Tally::shape);
  std::erase_if(products, [](const Tally& tally) { return tally.shape.m == 0; });
  std::ranges::stable_sort(products, std::greater(), work_of);
  return products;
}

std::map<preload::Outcome, double> shares_of_work(const std::vector<Tally>& tallies) {
  double total = 0;
  for (const Tally& tally : tallies) total += work_of(tally);
  std::map<preload::Outcome, double> shares;
  for (const Tally& tally : tallies) {
    if (tally.shape.m == 0) continue;
    const double each = work_of(tally) / total / static_cast<double>(tally.calls);
    shares[preload::Outcome::kServed] += each * static_cast<double>(tally.served);
    shares[tally.otherwise] += each * static_cast<double>(tally.calls - tally.served);
  }
  return shares;
}

std::string problems_file(const std::vector<Tally>& products) {
  const bool has_gaps = !std::ranges::all_of(products, is_packed);
  std::string text =
      fmt::format("m,n,k,batch,transpose_a,transpose_b,{}row_major,precision,calls\n",
                  has_gaps ? "lda,ldb,ldc," : "");
  for (const Tally& product : products) {
    const Shape& shape = product.shape;
    text += fmt::format("{},{},{},{},{},{},", shape.m, shape.n, shape.k, shape.batch,
                        shape.transpose_a, shape.transpose_b);
    if (has_gaps) text += fmt::format("{},", fmt::join(product.leading, ","));
    text += fmt::format("{:d},{},{}\n", shape.row_major, number_of(shape.precision), product.calls);
  }
  return text;
}

std::string call_tables(const std::vector<Tally>& tallies, bool shows_served) {
  std::string text;
  for (TextRows rows : {routine_rows(tallies), product_rows(products_among(tallies))}) {
    if (rows.size() == 1) continue;
    for (auto& row : rows) row.resize(row.size() - (shows_served ? 0 : 1));
    text += '\n' + format_table(rows);
  }
  return text;
}

}  // namespace hone
