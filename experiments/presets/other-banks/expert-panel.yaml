note: >-
  The panel's question and guidelines were about the starter bank, so they are now general. Write
  your own, and name your experts, in the step `panel`.
steps:
  panel:
    question: null
    text: |
      Choose the label that fits each item best, by your own judgment.
