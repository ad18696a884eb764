#include "lib/region/picks.hpp"

#include <utility>

namespace bnn {

void Picks::add_list(std::vector<std::int64_t> prices) {
  const std::int64_t least = prices.front();
  for (auto floor = floors_.rbegin(); floor != floors_.rend() && *floor > least; ++floor)
    *floor = least;
  floors_.push_back(least);
  lists_.push_back(std::move(prices));
}

// Adds the first affordable pick from this one on.
bool Picks::push_from(Pick pick) {
  const std::size_t end = picks_.empty() ? lists_.size() : picks_.back().list;
  for (; pick.list < end && floors_[pick.list] <= left_; pick = {pick.list + 1, 0}) {
    const std::vector<std::int64_t>& prices = lists_[pick.list];
    if (pick.option == prices.size() || prices[pick.option] > left_) continue;
    picks_.push_back(pick);
    left_ -= prices[pick.option];
    return true;
  }
  return false;
}

bool Picks::next() {
  for (Pick pick{picks_.empty() ? lists_done_ : 0}; !push_from(pick); ++pick.option) {
    if (picks_.empty()) {
      lists_done_ = lists_.size();
      return false;
    }
    pick = picks_.back();
    picks_.pop_back();
    left_ += lists_[pick.list][pick.option];
  }
  return true;
}

}  // namespace bnn
