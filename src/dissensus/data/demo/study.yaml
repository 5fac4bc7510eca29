# The demo study. Its sentences are model-written, and its annotators and reviewer are simulated.
title: Beliefs in reports (demo)
fields: [text]
overlap: 9

questions:
  belief:
    prompt: Does the sentence state a belief or an attitude?
    help: Judge the highlighted word. If there is none, judge the whole sentence.
    options:
      yes: Someone really holds a view, and the sentence says what it is about.
      no: There is no view, or one of the exclusions applies.
