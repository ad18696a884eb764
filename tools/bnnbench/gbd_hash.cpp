#include "tools/bnnbench/gbd_hash.hpp"

namespace bnn {

void GbdHash::write(std::string_view bytes) {
  next_.write(bytes);
  for (; in_header_ && !bytes.empty(); bytes.remove_prefix(1)) {
    in_header_ = in_header_line_ || bytes.front() == 'c' || bytes.front() == 'p';
    if (!in_header_) break;
    in_header_line_ = bytes.front() != '\n';
  }
  if (bytes.empty()) return;
  if (owes_blank_) digest_.write(" ");
  owes_blank_ = bytes.ends_with('\n');
  std::string tokens(bytes.substr(0, bytes.size() - (owes_blank_ ? 1 : 0)));
  for (char& letter : tokens) letter = letter == '\n' ? ' ' : letter;
  digest_.write(tokens);
}

}  // namespace bnn
