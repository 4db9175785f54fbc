#pragma once

#include <string>
#include <vector>

#include "advice/assessment.h"
#include "advice/prospect.h"
#include "advice/remedy.h"

/// An assessment in words, which every tool prints alike.
namespace shm_injector::advice {

/// No line or command of it deletes, replaces or restarts anything.
struct Step {
  Remedy remedy = Remedy::kEnlarge;
  std::string text;                ///< Whole sentences.
  std::vector<std::string> lines;  ///< The same as YAML, to paste.
  std::string command;             ///< For a POSIX shell. The text leads up to it.
};

/// What is the matter, in whole sentences: what is known, and what is not.
std::string describe(const Situation& situation, Condition condition);

/// What cures it in a pod, without the steps that are done already.
std::vector<Step> steps_for(const Situation& situation, const Assessment& assessment,
                            const Prospect& prospect);

/// Those that come before a larger /dev/shm on any platform.
std::vector<Step> steps_for_limit(const Situation& situation, const Assessment& assessment,
                                  const Prospect& prospect = {});

/// For a pod that the webhook leaves alone because it could land on an MPS node.
Step step_to_avoid_mps(const Renewal& renewal);

std::string as_paragraph(const std::vector<Step>& steps);

}  // namespace shm_injector::advice
