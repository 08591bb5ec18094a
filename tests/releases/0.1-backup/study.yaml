# Simulated data. The runs marked live were played by a script, and nobody was paid.
format: 1
slug: kept
title: Simulated data in a backup
participants: 10
factors: {arm: [a, b]}
advisers:
  ai:
    kind: simulated
    accuracy: {by: arm, values: {a: 0.9, b: 0.6}}
bonus: {cents_per_point: 5, currency: EUR}
timeline:
  - {type: consent, text: "Do you agree?"}
  - {type: advice, name: main, bank: shapes, trials: 2, adviser: ai}
  - type: survey
    questions:
      - {type: text, name: said, text: "Anything else?"}
  - {type: debrief, text: The AI was simulated.}
