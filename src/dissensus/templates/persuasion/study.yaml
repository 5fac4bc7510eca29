# Genre, framing and persuasion techniques in news, with the labels of SemEval-2023 task 3
# (Piskorski et al., 2023). The frames are those of Card et al. (2015).
# The items in items.csv are made-up, model-written examples.
title: Framing and persuasion in the news
guidelines: guidelines.md
fields: [text]
overlap: 2
lease_minutes: 60

questions:
  genre:
    prompt: What kind of article is it?
    options:
      Reporting: It tells what happened, or what several sides say, and takes no side.
      Opinion: It gives the author's view, or is given over to one speaker's.
      Satire: It is knowingly untrue throughout, to ridicule and not to deceive.

  frames:
    prompt: Which frames does it use?
    kind: multi
    options:
      Economic: Costs, gains, jobs and trade.
      Capacity and resources: Whether there are enough people, space, time or materials.
      Morality: Right and wrong, by ethics or religion.
      Fairness and equality: Who gets more or less than their due.
      Legality, constitutionality and jurisprudence: Rights, legal powers and court rulings.
      Policy prescription and evaluation: What should be done, and whether a measure works.
      Crime and punishment: Breaking the law, enforcing it, and penalties.
      Security and defense: Threats to people or the state, and protection from them.
      Health and safety: Illness, injury, care and prevention.
      Quality of life: Comfort, happiness and daily routine.
      Cultural identity: A community's customs, heritage and sense of itself.
      Public opinion: Polls, protests and the public mood.
      Political: Parties, elections, lobbying and the contest for power.
      External regulation and reputation: A country's dealings with others, and its standing abroad.

  # The decision path. Each of its six ends leads to one family of techniques; see the rules.
  persuades:
    prompt: Does any passage sway by more than evidence?
    options: [Yes, No]
  means:
    when: {persuades: Yes}
    prompt: By what means?
    kind: multi
    options:
      An argument: It gives something as a reason.
      A bare appeal: It tells readers to act, or to stop asking, and gives no reason. Leads to Call.
      Choice of words: The push would vanish in plainer words. Leads to Manipulative wording.
  aim:
    when: {means: An argument}
    prompt: What is the argument about?
    kind: multi
    options:
      Who is involved: Someone's character or record. Leads to Attack on reputation.
      Something else: Another matter, or a claim that no one made. Leads to Distraction.
      The issue: The matter at hand.
  support:
    when: {aim: The issue}
    prompt: What carries it?
    kind: multi
    options:
      Respect or fear: What readers trust, love or dread. Leads to Justification.
      A shortcut: Too few causes, choices or steps. Leads to Simplification.

  techniques:
    when: {persuades: Yes}
    prompt: Mark each passage with its technique.
    kind: spans
    options:
      Attack on reputation:
        definition: Goes after who is involved, and leaves their case unanswered.
        options:
          Name calling or labelling:
            definition: Pins a label on someone or something, to stir dislike or admiration.
            examples: [the clipboard brigade]
          Guilt by association:
            definition: Ties the target to something that readers already despise.
            examples: [Slum landlords like this plan too.]
          Casting doubt:
            definition: Questions whether the target is competent or credible.
            examples: ["What would a career banker know about schools?"]
          Appeal to hypocrisy:
            definition: Charges the target with doing what it condemns.
            examples: [They preach cycling from the back of a limousine.]
          Questioning the reputation:
            definition: Makes damning claims about the target's morals.
            examples: [This board has lied to every tenant it ever had.]
      Justification:
        definition: Props up a claim with something that readers respect or fear.
        options:
          Flag waving:
            definition: Invokes the pride or interest of a nation or group.
            examples: [Back the port and make this country great.]
          Appeal to authority:
            definition: Treats a claim as true because of who made it.
            examples: ["A prize-winning professor says so, so it must be safe."]
          Appeal to popularity:
            definition: Treats a claim as true because everyone is said to agree.
            examples: [Every other town has done it.]
          Appeal to values:
            definition: Ties a claim to an ideal, such as freedom or family.
            examples: [Anyone who cares for liberty will vote no.]
          Appeal to fear or prejudice:
            definition: Uses dread or disgust to sell or sink an idea.
            examples: [Dim the lamps and no child will be safe.]
      Distraction:
        definition: Draws attention away from the point at issue.
        options:
          Straw man:
            definition: Swaps the other side's claim for a weaker one, and attacks that.
            examples: ["They want a bus lane, so they think that driving should be a crime."]
          Red herring:
            definition: Brings in a matter with no bearing on the point.
            examples: ["You ask about the deficit, but look at our lovely parks."]
          Whataboutism:
            definition: Meets a charge by pointing to a fault on the other side.
            examples: ["Our delays? What about their unfinished bridge?"]
      Simplification:
        definition: Makes causes, choices or consequences fewer than they are.
        options:
          Causal oversimplification:
            definition: Gives one cause where there are many.
            examples: [Shops are closing because of parking fees and nothing else.]
          False dilemma or no choice:
            definition: Offers two ways, or one, where there are more.
            examples: [Either we sell the library or we go bankrupt.]
          Consequential oversimplification:
            definition: Claims that one step will set off an unlikely chain, good or bad.
            examples: ["First one kiosk, then a mall, and soon no park at all."]
      Call:
        definition: Urges readers to act or think a certain way, with no argument.
        options:
          Slogans:
            definition: A short, catchy phrase made for repeating.
            examples: ["Homes, not hotels!"]
          Conversation killer:
            definition: A stock phrase that shuts down thought.
            examples: [It is what it is.]
          Appeal to time:
            definition: Insists that the moment to act has come.
            examples: [It is now or never.]
      Manipulative wording:
        definition: Sways by how a thing is put.
        options:
          Loaded language:
            definition: Words picked for their emotional charge.
            examples: [a savage raid on savings]
          Obfuscation, vagueness or confusion:
            definition: Wording kept unclear on purpose.
            examples: [Certain adjustments may be felt in some quarters.]
          Exaggeration or minimisation:
            definition: Makes a thing far greater or smaller than it is.
            examples: [the worst decision in history, The flood was a spot of damp.]
          Repetition:
            definition: Says the same thing again so that it sinks in.
            examples: ["It failed then, it fails now, it will always fail."]

rules:
  - when: {persuades: No}
    set: {techniques: []}
    because: You found no passage to mark.
  - when: {aim: Who is involved}
    expect: {techniques: Attack on reputation}
    because: You found an argument about who is involved.
  - when: {support: Respect or fear}
    expect: {techniques: Justification}
    because: You found an argument that rests on respect or fear.
  - when: {aim: Something else}
    expect: {techniques: Distraction}
    because: You found an argument about something else.
  - when: {support: A shortcut}
    expect: {techniques: Simplification}
    because: You found an argument that takes a shortcut.
  - when: {means: A bare appeal}
    expect: {techniques: Call}
    because: You found a bare appeal.
  - when: {means: Choice of words}
    expect: {techniques: Manipulative wording}
    because: You found wording that sways.
