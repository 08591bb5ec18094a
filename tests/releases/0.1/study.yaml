# Simulated data, stored by release 0.1. Never regenerate this folder: add one for a new release.
format: 1
slug: kept
title: Every kind of step
participants: 10
factors: {arm: [a, b]}
within: {display: [percent, verbal], skill: [good, poor]}
advisers:
  good: {kind: simulated, accuracy: 0.9, errors: exact}
  poor: {kind: logit_normal, accuracy: 0.5, mean_wrong: -1, mean_right: 1}
  bank: {kind: recorded}
bonus: {cents_per_point: 5, parts: [{steps: [puzzles], cents_per_point: 10}]}
timeline:
  - {type: consent, text: Agree?}
  - {type: instructions, text: Read.}
  - {type: comprehension, questions: [{text: Sure?, options: [Yes, No], answer: Yes}]}
  - type: survey
    questions:
      - {type: number, name: age, text: Age, min: 18}
      - {type: likert, name: mood, text: Mood, statements: [Fine]}
  - for_each: skill
    steps:
      - type: advice
        bank: sums
        trials: 2
        adviser: {by: skill, values: {good: good, poor: poor}}
        mix: display
        show_confidence: {by: display, values: {percent: percent, verbal: verbal}}
        shuffle_options: true
  - {type: advice, name: asked, bank: sums, trials: 1, adviser: bank, flow: on_request}
  - {type: advice, name: dots, dots: {each: 2, extra: 2}, trials: 1, flow: never}
  - {type: break, seconds: 0}
  - {type: puzzles, phase: during, puzzles: 1, ai: true}
  - {type: debrief, text: Thanks., when: {survey.age: {at_least: 18}}}
