# Natural language inference with a reason for each answer, after Creangă and Dinu (2024).
# The items in items.csv are made-up, model-written examples.
title: What follows?
guidelines: guidelines.md
fields: [premise, hypothesis]
overlap: 4

questions:
  label:
    prompt: If the premise is true, what about the hypothesis?
    options:
      entailment: I would take it to be true.
      neutral: It could go either way.
      contradiction: I would take it to be false.
    justify: true

# The paper also has people re-read their reasons, to tell slips from real differences of view:
# self_review: true

# It asks for their background and values too. The template `offensiveness` has a fuller survey.
# profile:
#   home:
#     prompt: Where have you lived most of your life?
#     options: [A city, A town, The countryside]
