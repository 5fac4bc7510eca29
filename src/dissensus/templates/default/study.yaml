title: Fact or opinion
guidelines: guidelines.md
fields: [text]    # the columns that annotators see; all others stay on the server
overlap: 3        # answers for each item
questions:
  opinion:
    prompt: Does the text give an opinion?
    options:
      Yes: It says what someone likes, wants or judges.
      No: It says only what could be checked.
