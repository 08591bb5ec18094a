# Simulated data: a script gave these answers.
format: 1
slug: kept
title: Simulated data
participants: 10
advisers:
  ai: {kind: recorded}
timeline:
  - {type: consent, text: Do you agree?}
  - {type: advice, name: main, bank: starter-kinds, trials: 6, adviser: ai, confidence: none, show_confidence: none, timing: pomdp, dismiss: true, switch_off: true}
  - {type: debrief, text: Thank you.}
