# An AI speaks always, never, only on unfamiliar questions, or when its plan says it is worth it.
# The idea is Steyvers & Mayer's (2025). The policy's equations and this design are relylab's.
# The wording and starter-kinds are model-written, and the questionnaire is not validated.
# &name marks a value, and *name repeats it.
format: 1
slug: advice-timing
title: A quiz with an AI at hand
participants: 400
# contact: Your name and email address

factors:
  policy: [pomdp, by-kind, always, never]

# Results give the other conditions' differences from this one.
reference: always

# The planned test and its smallest effect are relylab's choice. Make them your own.
hypotheses:
  - claim: People get more right when the AI plans its offers than when it always advises.
    metric: accuracy_final
    compare: [{factor: policy, level: pomdp, against: always}]
    expect: higher
    smallest_effect: 0.05

advisers:
  ai: {kind: recorded}  # or {kind: simulated, accuracy: 1}

bonus: {cents_per_point: 3, cap_cents: 105, currency: USD}

# These bots follow the very model that the policy plans with, so they can't be evidence for it.
population:
  skill_by_kind: {familiar: 0.95, unfamiliar: 0.4}
  noise: 0
  tiring: {lowest: 0.5, highest: 0.9}

timeline:
  # Replace this text with the one that your ethics board approved.
  - type: consent
    text: |
      This study is about how people answer questions when an AI may make suggestions. It takes
      about twelve minutes.

      - We record your answers, how long they take, and when you leave this page.
      - We also count when you copy or paste here, but do not read your clipboard, and we note
        signs that a program is answering for you.
      - Your answers may be shared with other researchers, without your ID.
      - Taking part is up to you. You can stop at any time by closing this page.

  # Everyone reads the same, so that only the policy differs.
  - type: instructions
    title: How it works
    text: &rules |
      You will answer some questions, each **by yourself first**. Some will be easier than others.

      After your first answer, an AI **may suggest an answer**, and you can then keep yours or
      change it. That may happen on every question, on some, or on none. If no suggestion comes,
      your first answer is final.

      You can **dismiss** a suggestion, and you can **switch the AI off** and on again. Neither
      costs anything. Each right final answer earns a bonus of 3 cents. Please don't look answers up.

  - type: comprehension
    text: *rules
    questions:
      - text: What happens if the AI makes no suggestion?
        options: [My first answer is final, I answer a second time, The question does not count]
        answer: My first answer is final
        hint: Read the second paragraph again.
      - text: What does it cost to dismiss a suggestion, or to switch the AI off?
        options: [Nothing, 3 cents]
        answer: Nothing
        hint: Read the last paragraph again.

  # There is no practice, since its advice would move engagement before the policy could follow it.
  - type: advice
    name: main
    bank: starter-kinds
    trials: 35
    quotas:
      - {trials: 23, where: {kind: familiar}}
      - {trials: 12, where: {kind: unfamiliar}}
    kind_column: kind
    adviser: ai
    timing:
      by: policy
      values:
        pomdp:
          policy: pomdp
          # These are assumptions. `relylab fit engagement` estimates them from a pilot.
          unaided_accuracy: {familiar: 0.95, unfamiliar: 0.4}
          dismissal_rate: 0.5
        by-kind: {policy: by_kind, kinds: [unfamiliar]}
        always: {policy: always}
        never: {policy: never}
    dismiss: true
    switch_off: true
    show_confidence: none
    confidence: none
    feedback: true
    attention_checks: 1

  - type: survey
    name: opinion
    title: Nearly done
    questions:
      - type: likert
        name: timing
        text: Think of when the AI spoke, and when it did not. How far do you agree?
        score: mean
        shuffle: true
        statements:
          needed: I got help when I needed it.
          keep: I would keep this arrangement for a longer quiz.
          interrupted: {text: I was interrupted for no good reason., reverse: true}
          alone: {text: I was left alone with questions that I could not answer., reverse: true}
      - type: text
        name: comments
        text: Is there anything you would like to tell us?
        required: false

  - type: debrief
    text: |
      We study whether people stop listening to an AI that gives advice they don't need. Each
      participant was put in one of four groups, by chance. In one, the AI made a suggestion on every
      question, unless it was switched off. In another it **never made any, whatever the switch
      said**. In the third it did so only on questions that we expected to be hard. In the fourth,
      a program chose the moments, from how hard we expected a question to be and from how the
      person had responded so far.

      Any suggestions were prepared in advance. **Whether one came never depended on your answer to
      that question.**

  - type: debrief
    name: materials
    title: About the questions
    text: |
      A language model wrote the questions for this study, and about a third were meant to be very
      hard. Any suggestions that you saw were **taken from the answer key**, and were not an AI's own
      attempts. A real AI is sometimes wrong.
