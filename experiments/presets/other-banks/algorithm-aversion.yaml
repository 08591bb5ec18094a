note: >-
  The step 'task' now speaks of forecasts in general, and the bonus is for being within 5%, 10% or
  20% of the truth. Describe your own cases there.
steps:
  task: {text: "You will see some cases, and forecast a number for each."}
  practice: &bands
    bands: {5: 5, 10: 3, 20: 1}
    bands_in: percent
  warm-up: *bands
  main: *bands
