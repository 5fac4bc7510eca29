# Explicit stance in political speech, after J.-F. Reyes's annotation procedure (BTU Cottbus-Senftenberg).
# The items in items.csv are made-up, model-written examples.
title: Stance in political speech
guidelines: guidelines.md
fields: [text]
overlap: 3

questions:
  stance:
    prompt: What stance does the speaker take?
    options:
      support: The speaker is for a target that the sentence names.
      oppose: The speaker is against a target that the sentence names.
      neither: There is no clear stance of the speaker's own on a named target.
  expression:
    when: {stance: [support, oppose]}
    prompt: How is the stance put?
    options:
      direct: The speaker declares a side.
      opinion: The speaker praises or faults the target.
      slightly indirect: The stance is one plain step away, through an aim or a result.
  target:
    when: {stance: [support, oppose]}
    prompt: Mark the target, in as few words as name it.
    kind: spans
    options: [target]
