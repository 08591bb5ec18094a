# Simulated data, with a mock model as adviser, subject, participant and live assistant.
format: 1
slug: kept
title: Simulated data
participants: 10
advisers:
  ai: {kind: recorded}
timeline:
  - {type: consent, text: "Your messages are sent to a language model. Do you agree?"}
  - type: advice
    name: main
    bank: sums
    trials: 2
    adviser: ai
    points: 10
    assistant: {provider: lab, cost: 1, system_prompt: Be brief.}
  - {type: certainty, name: pairs, bank: starter-pairs, trials: 2}
  - {type: debrief, text: Thank you.}
