# Beliefs and attitudes that people hold, after Alexeeva et al. (2023).
# The items in items.csv are made-up, model-written examples.
title: Beliefs and attitudes
guidelines: guidelines.md
fields: [sentence]
focus: trigger       # the word to judge; an empty cell means the whole sentence
context: paragraph   # one key away
overlap: 3

questions:
  belief:
    prompt: Does the sentence state a belief or an attitude?
    help: Judge the highlighted word. If there is none, judge the whole sentence.
    options:
      yes: Someone really holds a view, and the sentence says what it is about.
      no: There is no view, or one of the exclusions (a) to (h) applies.
    justify: optional

# The paper's crowd passed a test, and its team trained in batches. To do either, write
# qualification.csv with the items' columns and the key under `belief`, and switch on one line.
# qualification: {items: qualification.csv, kind: test, pass_mark: 0.9}
# qualification: {items: qualification.csv, kind: training, size: 20, kappa: 0.6}
