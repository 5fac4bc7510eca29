# Errors in a multiple-choice benchmark, with the kinds of error of MMLU-Redux (Gema et al., 2025).
# The items in items.csv are made-up, model-written examples. Some are wrong on purpose.
# Items need `question`, `choices` (a JSON list, or a|b|c) and `answer` (the benchmark's key, best as text).
title: Checking a benchmark
guidelines: guidelines.md
fields: [question]
context: answer   # one key away, so that people can solve the question first
overlap: 3

questions:
  correct:
    prompt: Which answer is right?
    help: Decide before you look at the benchmark's answer.
    options_from: choices   # or a column for each option: [A, B, C, D]
    options: [(none is right), (several are right), (cannot tell)]
  error:
    prompt: Now open the benchmark's answer. Is anything wrong?
    help: Take the first that applies.
    options:
      Bad question clarity: The question is garbled, ambiguous, or needs something that is missing.
      Bad options clarity: The question is clear, but an option is garbled, cut off or beside the point.
      Needs an expert: I could not settle it, even with sources.
      No correct answer: All is clear, and no option is right.
      Multiple correct answers: All is clear, and more than one option is right.
      Wrong groundtruth: One option is right, and the benchmark gives another.
      OK: One option is right, and the benchmark gives it.
  evidence:
    prompt: Your source, working or proposed fix
    kind: text
    optional: true

rules:
  - when: {correct: (none is right)}
    expect: {error: [No correct answer, Bad question clarity, Bad options clarity]}
    because: You found no right option.
  - when: {correct: (several are right)}
    expect: {error: [Multiple correct answers, Bad question clarity, Bad options clarity]}
    because: You found several right options.
  - when: {correct: (cannot tell)}
    expect: {error: [Needs an expert, Bad question clarity, Bad options clarity]}
    because: You could not tell which option is right.
