#pragma once

#include <string>

namespace bnn {

// Why an answer says less than was asked. formats/report/wording.cpp puts each into words.
struct Reason {
  enum class Kind {
    // Gaps: the formula covers only part of the query, so refuting it proves nothing.
    Grid,            // of real inputs
    EveryReading,    // it holds only witnesses of every reading; the detail is a knife edge
    Shard,           // of the cubes; the detail says which
    EarlierEncoder,  // it read rounding too narrowly; the detail says where

    RoundingDecides,  // whether an input is a witness; the detail is the neuron or the outputs
    CountsDiffer,     // between readings; the detail is a knife edge
    TimeLimit,
    Interrupted,
    Remark,  // the detail alone, on which no verdict depends
  };

  Kind kind = Kind::Remark;
  std::string detail;

  bool operator==(const Reason&) const = default;
};

}  // namespace bnn
