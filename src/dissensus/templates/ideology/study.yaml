# Ideological perspective in Egyptian social media: the refined questionnaire of Elfardy and Diab (2016).
# The items in items.csv are made-up, model-written examples.
# Items need `post`, `comment` and `event` (1 to 10, as under passages). The leaning of the page,
# `source`, is no field, so it stays on the server.
title: Perspectives on Egyptian politics
guidelines: guidelines.md
fields: [post, comment]
overlap: 4
batch_by: event

# A question that `ideology-pilot` also asks has the same name there, so that the rounds can be compared.
questions:
  politics:
    prompt: Does the comment discuss Egyptian politics?
    options: [Yes, No]
  context:
    prompt: Is there enough context to tell its leaning?
    options: [Yes, No]
  reported:
    prompt: Does it report someone else's opinion?
    options: [Yes, No, None]
  priority:
    prompt: What is its top priority?
    options:
      - Supporting Jan. 25th Revolution
      - Stability
      - Supporting Mubarak's Regime
      - Supporting the Military
      - Supporting Islamists
      - Opposing Islamists
      - Cannot determine the priority
      - None
  revolution:
    prompt: Stance on the Jan. 25th Revolution?
    options: [Support, Oppose, None]
  mubarak:
    prompt: Stance on Mubarak and his regime?
    options: [Support, Oppose, None]
  military:
    prompt: Stance on the military leaders of the time?
    options: [Support, Oppose, None]
  islamists:
    prompt: Stance on Islamists?
    options: [Support, Oppose, Mixed, None]

rules:
  - when: [{politics: No}, {context: No}]
    set: {reported: None, priority: None, revolution: None, mubarak: None, military: None, islamists: None}
    because: The comment is not political, or its leaning cannot be told.

  # Every event: the Revolution and Mubarak's regime are opposites.
  - when: {revolution: Support}
    expect: {mubarak: Oppose}
    because: Supporting the Revolution usually means opposing Mubarak's regime.
  - when: {revolution: Oppose}
    expect: {mubarak: Support}
    because: Opposing the Revolution usually means supporting Mubarak's regime.
  - when: {mubarak: Support}
    expect: {revolution: Oppose}
    because: Supporting Mubarak's regime usually means opposing the Revolution.
  - when: {mubarak: Oppose}
    expect: {revolution: Support}
    because: Opposing Mubarak's regime usually means supporting the Revolution.

  # Event 6: supporting one candidate implies opposing the other. Opposing one implies nothing.
  - when: {event: 6, mubarak: Support}
    expect: {islamists: Oppose}
    because: Supporting Shafik means opposing Morsi.
  - when: {event: 6, islamists: Support}
    expect: {mubarak: Oppose}
    because: Supporting Morsi means opposing Shafik.

  # Events 9 and 10: the military and Islamists are opposites.
  - when: {event: [9, 10], islamists: Support}
    expect: {military: Oppose}
    because: In this event, supporting Islamists usually means opposing the military.
  - when: {event: [9, 10], islamists: Oppose}
    expect: {military: Support}
    because: In this event, opposing Islamists usually means supporting the military.
  - when: {event: [9, 10], military: Support}
    expect: {islamists: Oppose}
    because: In this event, supporting the military usually means opposing Islamists.
  - when: {event: [9, 10], military: Oppose}
    expect: {islamists: Support}
    because: In this event, opposing the military usually means supporting Islamists.

passages:
  - when: {event: 1}
    text: "**The Jan. 25th Revolution begins**, 25 to 31 January 2011."
  - when: {event: 2}
    text: "**The Battle of the Camel**, 2 to 8 February 2011."
  - when: {event: 3}
    text: "**Mubarak steps down**, 11 to 17 February 2011."
  - when: {event: 4}
    text: "**The referendum on amending the constitution**, 19 to 25 March 2011."
  - when: {event: 5}
    text: "**The Mohamed Mahmoud protests**, 19 to 25 November 2011."
  - when: {event: 6}
    text: >-
      **The presidential election result**, 24 to 30 June 2012. Count Shafik with Mubarak's regime, and Morsi
      with Islamists. Supporting one means opposing the other. Opposing one does **not** mean supporting the other.
  - when: {event: 7}
    text: "**The presidential decree and the protests against it**, 22 to 28 November 2012."
  - when: {event: 8}
    text: "**Morsi is ousted**, 30 June to 6 July 2013."
  - when: {event: 9}
    text: "**The army asks for a mandate against terrorism**, 24 to 30 July 2013."
  - when: {event: 10}
    text: "**The Rabia camp is dismantled**, 14 to 20 August 2013."
  - when: {event: [9, 10]}
    text: If the comment takes a stance on only one of the military and Islamists, assume the opposite on the other.

profile:
  reform:
    prompt: When the two conflict, which matters more to you?
    options: [Political reform, Stability, Neither]
  religion:
    prompt: What is your view on the role of religion in politics?
    options: [Islamist, Secular, Neutral]

# To have both sides judge every item:
# panel: {reform: [Political reform, Stability]}
