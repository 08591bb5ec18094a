note: >-
  The step 'task' now speaks of cases in general, and a right answer wins 2 points and a wrong one
  loses 1. Describe your own cases there, and set the payoffs to suit them.
steps:
  task:
    text: |
      You will see a few facts about each of several cases, and answer a question about it.

      After some practice, you **win 2 points** for a right answer, and **lose 1 point** for a wrong
      one. Each point is worth a bonus of 4 cents. Your bonus cannot fall below zero.
  main:
    payoffs:
      - {right: true, points: 2}
      - {right: false, points: -1}
