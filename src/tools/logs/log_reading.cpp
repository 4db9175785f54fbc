#include "tools/logs/log_reading.h"

#include <algorithm>

namespace shm_injector::doctor {

void LogReading::add(const Symptom& symptom) {
  const auto known = std::ranges::find(symptoms, symptom.code, &Symptom::code);
  if (known == symptoms.end()) {
    symptoms.push_back(symptom);
  } else {
    known->count += symptom.count;
  }
}

void LogReading::add(const LogReading& other) {
  for (const auto& symptom : other.symptoms) add(symptom);
  shm_size = std::max(shm_size, other.shm_size);
  largest_size = std::max(largest_size, other.largest_size);
}

}  // namespace shm_injector::doctor
