# Offensiveness, and who finds what offensive. The questions follow the Social Bias Inference Corpus
# (Sap et al.), and the profile follows Creangă and Dinu's (2024) call to record values beside demographics.
# The items in items.csv are made-up, model-written examples.
title: What is offensive?
guidelines: guidelines.md
fields: [text]
overlap: 5

questions:
  offensive:
    prompt: Do you find the post offensive?
    kind: scale
    options: [No, Maybe, Yes]
  intent:
    prompt: Was it meant to offend?
    kind: scale
    options: [No, Maybe, Yes]
  target:
    when: {offensive: [Maybe, Yes]}
    prompt: Whom is it aimed at?
    options:
      A group: People who share an identity, or one person because of it.
      An individual: One person, for something of their own.
      No one: It is crude, but has no target.
  group:
    when: {target: A group}
    prompt: What marks the group out?
    kind: multi
    options: [Race or origin, Religion, Gender or sexuality, Disability or body, Age, Class or job, Politics]

# Asked once, and any answer can be declined. Fit the options to your country, and drop what you will not analyse.
profile:
  age:
    prompt: How old are you?
    kind: scale
    options: [18 to 29, 30 to 44, 45 to 59, 60 or over]
  gender:
    prompt: What is your gender?
    options: [Woman, Man, Non-binary, Another]
  ethnicity:
    prompt: Which best describes your ethnic background?
    options: [Asian, Black, Hispanic or Latino, Middle Eastern or North African, White, Mixed, Another]
  politics:
    prompt: Where do you stand in politics?
    kind: scale
    options: [Left, Centre-left, Centre, Centre-right, Right]
  free_speech:
    prompt: People should be free to say things that offend others.
    kind: scale
    options: [Strongly disagree, Disagree, Neutral, Agree, Strongly agree]
  harm:
    prompt: Words can do as much harm as deeds.
    kind: scale
    options: [Strongly disagree, Disagree, Neutral, Agree, Strongly agree]
  tradition:
    prompt: A society should hold on to its traditions.
    kind: scale
    options: [Strongly disagree, Disagree, Neutral, Agree, Strongly agree]

# The profile is sensitive. Before you invite people, put your own approved wording here.
# consent: |
#   You will read posts that may offend you, and we will ask about your background and values.
#   You may decline any of those questions, skip any post, and stop at any time.

# To have both sides judge every item:
# panel: {politics: [Left, Right]}
