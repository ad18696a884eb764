// Numeric options that take a list: a family has every combination, and a ladder climbs one.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace bnn {

// The text of each option, by name.
using Setting = std::map<std::string, std::string>;

// The values of a list such as "1,2.5,8-12,100-40:20", in its order and each once.
std::vector<std::string> dial_values(const std::string& name, const std::string& list);

// For each combination of the other options' values: a setting for each value of `dial`, or just
// one if that is none of them.
std::vector<std::vector<Setting>> settings_along(const std::string& dial, const Setting& lists);

// Such as "depth=2 width=40".
std::string setting_text(const Setting& setting);

}  // namespace bnn
