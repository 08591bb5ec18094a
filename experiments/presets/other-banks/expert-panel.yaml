note: >-
  The panel's question and guidelines were about the starter bank, so they are now general. Write
  your own, and name your experts, in the step `panel`.
steps:
  panel:
    question: Which label fits best?
    text: |
      Choose the label that fits each item best, by your own judgment.
