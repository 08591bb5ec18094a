note: >-
  The step 'task' now speaks of forecasts in general, and the bonus is for being within 5%, 10% or
  20% of the truth. Describe your own cases there. If you change the bands, change the text of the
  step 'choice' too.
steps:
  task: {text: "You will see some cases, and forecast a number for each."}
  choice:
    text: |
      In the bonus round, each forecast that counts earns:

      - **15 cents** if it is within 5% of the truth
      - **9 cents** if it is within 10%
      - **3 cents** if it is within 20%

      You will make your own forecasts either way, so the round takes just as long.
  practice: &bands
    bands: {5: 5, 10: 3, 20: 1}
    bands_in: percent
  warm-up: *bands
  main: *bands
