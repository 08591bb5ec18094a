# Simulated data, with cases, explanations, clips, scales, questions inside a block and incentives.
format: 1
slug: kept
title: Simulated data
participants: 10
moderators: [trait.care]
advisers:
  expert: {kind: recorded, columns: expert}
  echo: {kind: reacting, agreement: 0.5}
  model: {kind: recorded}
bonus: {cents_per_point: 5, start_cents: 50}
timeline:
  - {type: consent, text: "Do you agree?"}
  - type: survey
    name: trait
    questions:
      - type: likert
        name: care
        text: How far do you agree?
        score: mean
        shuffle: true
        statements: {sums: I check sums., signs: {text: I sign things unread., reverse: true}}
  - type: advice
    name: main
    bank: cases
    trials: 2
    adviser: expert
    profile: [{column: income, unit: $}]
    explain: [{show: [bars, highlights], offer: [sources, examples], answers: 2}]
    play_to_end: true
    payoffs: [{right: false, points: -2}]
    feedback: true
    ask: [{at: after_answer, questions: [{type: slider, name: trust, text: "Trust?"}]}]
    ask_at_end: [{type: number, name: guess, text: "How many did you get right?"}]
  - {type: advice, name: echoed, bank: cases, trials: 1, adviser: echo, profile: [income]}
  - {type: advice, name: seen, bank: sizes, trials: 1, estimates: true, adviser: model, flow: watch, feedback: true}
  - type: survey
    name: choice
    text: "{{main.right}} right, {{bonus}} so far. It was off by {{seen.adviser_error}}. {{paid.bands}}"
    questions: [{type: self_or_ai, name: who, text: "Whose?"}]
  - type: advice
    name: paid
    bank: sizes
    trials: 2
    estimates: true
    adviser: model
    flow: bound
    bound_by: choice.who
    bands: {5: 3, 50: 1}
