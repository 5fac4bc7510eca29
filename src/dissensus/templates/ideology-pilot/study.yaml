# Ideological perspective in Egyptian social media: the pilot questionnaire of Elfardy and Diab (2016).
# It keeps the weaknesses that the paper found. For new work, use the template `ideology`.
# The items in items.csv are made-up, model-written examples.
# The event and the leaning of the page, `source`, are no fields, so they stay on the server.
title: Perspectives on Egyptian politics (pilot)
guidelines: guidelines.md
fields: [date, post, comment]
overlap: 4

# A question that `ideology` also asks has the same name there, so that the rounds can be compared.
questions:
  politics:
    prompt: Does the comment discuss Egyptian politics?
    options: [Yes, No]
  context:
    prompt: Is there enough context to tell its leaning?
    options: [Yes, No]
  revolution:
    prompt: Stance on the Jan. 25th Revolution?
    options: [Support, Oppose, Not Sure, Not Applicable]
  mubarak:
    prompt: Stance on Mubarak's regime?
    options: [Support, Oppose, Not Sure, Not Applicable]
  seculars:
    prompt: Stance on Seculars?
    options: [Support, Oppose, Not Sure, Not Applicable]
  islamists:
    prompt: Stance on Islamists?
    options: [Support, Oppose, Not Sure, Not Applicable]
  military:
    prompt: Stance on military rule?
    options: [Support, Oppose, Not Sure, Not Applicable]
  feedback:
    prompt: Any feedback or suggestions?
    kind: text
    optional: true

rules:
  - when: [{politics: No}, {context: No}]
    set:
      revolution: Not Applicable
      mubarak: Not Applicable
      seculars: Not Applicable
      islamists: Not Applicable
      military: Not Applicable
    because: The comment is not political, or its leaning cannot be told.

profile:
  reform:
    prompt: When the two conflict, which matters more to you?
    options: [Political reform, Stability, Neither]
  religion:
    prompt: What is your view on the role of religion in politics?
    options: [Islamist, Secular, Neutral]

# To have both sides judge every item:
# panel: {reform: [Political reform, Stability]}
