# Label a bank with a panel of experts, who are asked only when their label is needed.
# After Kelly et al. (2025), arXiv:2506.05636. The wording is model-written.
format: 1
slug: expert-panel
title: Labelling panel
participants: 3  # a panel goes by its list of experts
idle_minutes: 20160  # two weeks, since experts may work over days
# contact: Your name and email address

timeline:
  # Replace this text with the one that your ethics board approved.
  - type: consent
    text: |
      You are invited to label items as one of a small panel. Each takes a few seconds, and you
      can spread the work over several days.

      - We record your labels, how long they take, and when you leave this page.
      - We also count when you copy or paste here, but do not read your clipboard, and we note
        signs that a program is answering for you.
      - The researchers know which labels are yours. The other members of the panel don't see
        them.
      - Your labels may be shared with other researchers, under the name that stands for you on
        the panel.
      - Taking part is up to you. You can stop at any time by closing this page.

  - type: instructions
    title: How it works
    text: |
      You will see one item at a time, and choose the label that fits it best.

      - **Give your own judgment.** Please don't discuss the items with the rest of the panel.
      - You will not see every item. A program picks the ones for which your label is needed.
      - At times there may be nothing for you, while others catch up. You can close the page, and
        come back by the same link.
      - The link is yours alone, so please don't pass it on.

  - type: expert_labels
    name: panel
    bank: starter-panel
    experts: [reader_a, reader_b, reader_c]
    # The error rate, the warm-up and the rule for absence are relylab's choice.
    error_rate: 0.01
    warm_up: 20
    absent_after_minutes: 30
    question: How does this customer feel, on the whole?
    text: |
      Each item is a customer's remark. Go by what the writer means, even where the words say
      the opposite.

      - **Positive:** more pleased than not.
      - **Neutral:** no feeling either way, or as much of one as of the other.
      - **Negative:** more displeased than not.

  - type: debrief
    text: |
      We wanted the label that most of the panel would give each item. A statistical model
      predicted it from a classifier's output and from the labels so far, and asked one of you
      only while it was unsure. So you may have seen more than your share of hard items.

      Being asked about an item, or not, was no judgment of your work.
