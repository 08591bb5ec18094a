note: >-
  The step 'task' now speaks of texts in general, and the question about reviews is gone. Say there,
  and in the trials' `text`, what people are to decide. Check that 70% is where your AI is unsure.
steps:
  task: {text: "You will read some short texts, and choose the answer that fits each one best."}
  practice: {text: Which answer fits this text best?}
  main: {text: Which answer fits this text best?}
