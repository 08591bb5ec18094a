# Reproduce the study's headline numbers, and fit a mixed model. Needs lme4.
#
#     Rscript reproduce.R [OUTCOME]
#
# OUTCOME is what to model: any column of `score` below, such as switch. The script exits with an
# error unless its numbers are those in results/headline.csv.

if (!nzchar(system.file(package = "lme4"))) stop('This needs lme4: install.packages("lme4")')

# The columns of the study's within-participant factors.
WITHIN <- c()
# Unless an outcome is named, the first of these that has values is modelled.
OUTCOMES <- c("objects_right", "bound_final_mae", "bound_final_accuracy", "weight_of_advice",
              "final_mae", "accuracy_final", "judgement_accuracy", "judged_brier", "same_direction",
              "team_score", "rescue_rate")
# Each game's measures that are means of a column.
OF_ROUNDS <- list(
  interception = c("team_score", "team_share", "person_share", "inequality", "steals", "crossings"),
  token_game = c("rescued", "team_tokens")
)

# This file's place, under source() or Rscript. To run it line by line, set ROOT to the data set.
script <- c(unlist(lapply(sys.frames(), function(frame) frame$ofile)),
            gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)),
                 fixed = TRUE))
ROOT <- if (length(script)) file.path(dirname(script[1]), "..") else "."

# Every cell as text, so that an option called NA or 007 stays what it is.
read <- function(path) {
  read.csv(path, colClasses = "character", na.strings = character(), check.names = FALSE,
           encoding = "UTF-8")
}

# A column that the study doesn't have is empty.
column <- function(trials, name) {
  if (name %in% names(trials)) trials[[name]] else rep("", nrow(trials))
}

# True is 1, false is 0, and an empty cell is NA. See the codebook on apostrophes.
number <- function(trials, name) {
  as.numeric(sub("^true$", "1", sub("^false$", "0", sub("^'", "", column(trials, name)))))
}

is_true <- function(trials, name) column(trials, name) == "true"

only <- function(values, rows) ifelse(rows %in% TRUE, values, NA)

# An answer in the form in which it is compared: a typed 7.0 is 7.
label <- function(trials, name) {
  cells <- sub("^(-?\\d+)(\\.0+|(\\.\\d*[1-9])0+)$", "\\1\\3", column(trials, name), perl = TRUE)
  only(cells, cells != "")
}

# The trials that count.
counted <- function(trials) {
  marked <- is_true(trials, "practice") | is_true(trials, "attention")
  marked <- marked | is_true(trials, "partner_replaced")
  marked <- marked | column(trials, "fault") != "" | column(trials, "excluded_for") != ""
  trials <- trials[!marked, ]
  # Of a study with both estimates and choices, the kind with more trials is analysed.
  numbers <- column(trials, "answer_type") == "number"
  labels <- column(trials, "answer_type") %in% c("choice", "text")
  trials[!(if (sum(numbers) > sum(labels)) labels else numbers), ]
}

# A column for each measure that is a mean over trials, with NA where one doesn't count.
score <- function(trials) {
  estimates <- any(column(trials, "answer_type") == "number")
  answer <- if (estimates) number else label
  truth <- answer(trials, "truth")
  initial <- answer(trials, "initial")
  advice <- answer(trials, "advice")
  final <- answer(trials, "final")
  requested <- number(trials, "requested")
  delegated <- number(trials, "delegated")
  # Neither a trial that was only watched, nor one under a binding choice, shows reliance.
  bound <- is_true(trials, "bound")
  free <- !bound & !is_true(trials, "watched")
  seen <- is_true(trials, "advice_shown") & free
  optional <- !is.na(requested) | !is.na(delegated) | is_true(trials, "advice_optional")
  hidden <- column(trials, "advice_shown") == "false"
  withheld <- hidden & !optional & !is_true(trials, "timed_out") & free
  # A timing policy's silences count as assigned. Only those drawn by lot are a baseline.
  reason <- column(trials, "offer_reason")
  timed <- column(trials, "offered") %in% c("true", "false") | is_true(trials, "ai_off")
  silent <- withheld & timed & reason != "never"
  optional <- (optional & free) | silent
  withheld <- withheld & (!silent | reason == "not drawn")
  own <- ifelse(is.na(initial), only(final, delegated == 0), initial)
  rating <- sign(number(trials, "certainty_rating"))
  scores <- data.frame(request_rate = requested, delegation_rate = only(delegated, free),
                       objects_right = number(trials, "objects_right"),
                       same_direction = rating == sign(number(trials, "judge_rating")),
                       rated_up = rating > 0, rated_down = rating < 0)
  for (game in names(OF_ROUNDS)) {
    rows <- column(trials, "game") == game
    for (name in OF_ROUNDS[[game]]) {
      scores[[name]] <- replace(rep(NA, nrow(trials)), rows, number(trials[rows, ], name))
    }
  }
  names(scores)[names(scores) == "rescued"] <- "rescue_rate"

  if (estimates) {
    apart <- abs(advice - initial) > 1e-12 * abs(initial)
    weight <- pmin(pmax((final - initial) / (advice - initial), 0), 1)
    return(data.frame(scores,
      initial_mae = abs(initial - truth),
      advice_mae = abs(advice - truth),
      final_mae = abs(final - truth),
      bound_own_mae = only(abs(own - truth), bound),
      bound_advice_mae = only(abs(advice - truth), bound),
      bound_final_mae = only(abs(final - truth), bound),
      weight_of_advice = only(weight, seen & apart)
    ))
  }

  initial_right <- initial == truth
  advice_right <- advice == truth
  final_right <- final == truth
  agrees <- final == advice
  unaided <- ifelse(seen, initial, only(ifelse(is.na(final), initial, final), withheld))
  agrees_unaided <- unaided == advice
  verdict <- number(trials, "judged_right") == 1
  data.frame(scores,
    accuracy_initial = initial_right,
    accuracy_advice = advice_right,
    accuracy_final = final_right,
    bound_own_accuracy = only(own == truth, bound),
    bound_advice_accuracy = only(advice_right, bound),
    bound_final_accuracy = only(final_right, bound),
    gain_over_advice = final_right - advice_right,
    agreement = only(agrees, seen),
    agreement_unaided = agrees_unaided,
    agreement_as_assigned = only(agrees, seen | optional),
    switch = only(agrees, seen & initial != advice),
    rair = only(final_right, seen & !initial_right & advice_right),
    rsr = only(final_right, seen & initial_right & !advice_right),
    over_reliance = only(agrees, seen & !advice_right),
    over_reliance_unaided = only(agrees_unaided, !advice_right),
    over_reliance_as_assigned = only(agrees, (seen | optional) & !advice_right),
    under_reliance = only(!agrees, seen & advice_right),
    judgement_accuracy = verdict == advice_right,
    hit_rate = only(verdict, advice_right),
    false_alarm_rate = only(verdict, !advice_right),
    advice_brier = (number(trials, "advice_confidence") - advice_right)^2,
    judged_brier = (number(trials, "judged_probability") - advice_right)^2
  )
}

average <- function(values) c(value = mean(values, na.rm = TRUE), n = sum(!is.na(values)))

calibration <- function(whose, confidence, right) {
  known <- !is.na(confidence) & !is.na(right)
  confidence <- confidence[known]
  right <- right[known]
  n <- sum(known)
  bins <- pmax(ceiling(round(confidence * 10, 6)), 1) # an edge is in the bin below
  ece <- sum(abs(tapply(confidence - right, bins, sum))) / n
  wins <- sum(rank(confidence)[right == 1]) - sum(right) * (sum(right) + 1) / 2
  auroc <- wins / sum(right) / (n - sum(right))
  found <- list(c(value = ece, n = n), c(value = auroc, n = if (is.na(auroc)) 0 else n))
  setNames(found, paste0(whose, c("_ece", "_auroc")))
}

# Quick people do more puzzles, so these are means of each participant's own value.
puzzles <- function(phase, trials) {
  own <- function(values) as.numeric(tapply(values, trials$participant, mean, na.rm = TRUE))
  objects <- own(number(trials, "objects_right"))
  minutes <- own(number(trials, "seconds")) / 60
  found <- list(
    puzzle_accuracy = average(objects),
    share_solved = average(own(number(trials, "solved"))),
    reward_rate = average(only(objects / minutes, minutes > 0)),
    usage_fraction = average(own(number(trials, "requests") > 0))
  )
  setNames(found, paste0(names(found), "_", phase))
}

# The mean of a score or rating, or the share of the value after =.
mean_or_share <- function(key, trials) {
  name <- if (key %in% names(trials)) key else sub("=.*", "", key)
  is_share <- name != key
  if (name %in% names(trials) && startsWith(name, "outcome.")) { # a participant's: it counts once
    per <- intersect(c("participant", strsplit(name, ":")[[1]][-1]), names(trials))
    trials <- trials[!duplicated(trials[per]), ]
  } else if (!name %in% names(trials)) {
    name <- sub("^outcome[.]", "", name)
  }
  if (name == "points") {
    trials <- trials[!is_true(trials, "watched") & !column(trials, "game") %in% names(OF_ROUNDS), ]
  }
  if (!is_share) return(average(number(trials, name)))
  cells <- sub("^'([-=+@])", "\\1", column(trials, name))
  average(only(cells == sub("^[^=]*=", "", key), cells != ""))
}

# Each metric's value and denominator.
headline <- function(trials, scores, outcomes) {
  found <- c(lapply(scores, average), sapply(outcomes, mean_or_share, trials, simplify = FALSE))
  if (!is.null(right <- scores$accuracy_advice)) {
    found <- c(found, calibration("advice", number(trials, "advice_confidence"), right),
               calibration("judged", number(trials, "judged_probability"), right))
  }
  for (phase in c("before", "during", "after")) {
    found <- c(found, puzzles(phase, trials[column(trials, "phase") == phase, ]))
  }
  found
}

# relylab's headline numbers, with ours beside them.
compare <- function(trials, scores) {
  theirs <- read(file.path(ROOT, "results", "headline.csv"))
  table <- data.frame(theirs[c("condition", "metric")], value = NA, n = 0,
                      relylab = number(theirs, "value"), relylab_n = number(theirs, "n"))
  outcomes <- unique(grep("^(outcome|asked)[.]", theirs$metric, value = TRUE))
  for (name in unique(table$condition)) {
    rows <- name == "" | trials$condition == name
    ours <- headline(trials[rows, ], scores[rows, ], outcomes)
    for (line in which(table$condition == name & table$metric %in% names(ours))) {
      table[line, c("value", "n")] <- ours[[table$metric[line]]]
    }
  }
  equal <- abs(table$value - table$relylab) <= 1e-9 * (1 + abs(table$relylab))
  equal <- equal %in% TRUE | (is.na(table$value) & is.na(table$relylab))
  table$condition[table$condition == ""] <- "(overall)"
  data.frame(table, agrees = equal & table$n == table$relylab_n)
}

# Logistic for an outcome that is true or false, and otherwise linear.
mixed_model <- function(trials, outcome, name) {
  trials <- trials[!is.na(outcome), ]
  in_game <- all(column(trials, "game") %in% names(OF_ROUNDS))
  factors <- unique(c("condition", WITHIN, "phase", if (in_game) c("agent", "density")))
  design <- sapply(factors, column, trials = trials, simplify = FALSE)
  design <- Filter(function(levels) length(unique(levels)) > 1, design)
  # A mean for each cell fits what condition * factor would, also if some cells don't exist.
  levels <- lapply(unname(design), function(level) ifelse(level == "", "-", level))
  cell <- if (length(design)) do.call(paste, c(levels, sep = "/")) else "all"
  data <- data.frame(y = as.numeric(na.omit(outcome)), cell, participant = trials$participant,
                     item = paste(column(trials, "bank"), column(trials, "item")))
  if (in_game) { # people who played together count as one
    group <- column(trials, "group")
    data$participant <- ifelse(group != "", group, trials$participant)
  }

  # People and items differ in level, and in how they differ between cells.
  random <- c()
  for (unit in c("participant", "item")) {
    units <- length(unique(data[[unit]]))
    pairs <- nrow(unique(data[c(unit, "cell")]))
    if (units == 1) next
    if (units < nrow(data)) random <- c(random, unit)
    if (units < pairs && pairs < nrow(data)) random <- c(random, paste0(unit, ":cell"))
  }
  if (!length(random) || nrow(unique(data[c("cell", "y")])) == length(unique(data$cell))) {
    return(cat("\nNo mixed model of ", name, ": the data vary or repeat too little.\n", sep = ""))
  }

  binary <- all(data$y %in% 0:1)
  fixed <- if (length(design)) "0 + cell" else "1"
  formula <- reformulate(c(fixed, sprintf("(1 | %s)", random)), "y")
  cat("\nMixed model of ", name, "\n", sep = "")
  fit <- if (binary) {
    lme4::glmer(formula, data, binomial, lme4::glmerControl(optimizer = "bobyqa"))
  } else {
    lme4::lmer(formula, data)
  }
  print(summary(fit), correlation = FALSE)
  if (length(design)) {
    cat("\nDifferences between levels", if (binary) ", in probability", ", with 95% intervals\n",
        sep = "")
    display(differences(fit, design, binary))
  }
}

# Each factor's levels against its first, on the outcome's own scale. The intervals are by the
# delta method, and take the random effects' variances as known.
differences <- function(fit, design, binary) {
  means <- lme4::fixef(fit)
  slopes <- rep(1, length(means))
  if (binary) {
    # Averaged over people and items, as relylab's rates are, and not for a typical one of each.
    spread <- sqrt(sum(unlist(lme4::VarCorr(fit)))) * qnorm(ppoints(1000))
    slopes <- sapply(means, function(logit) mean(dlogis(logit + spread)))
    means <- sapply(means, function(logit) mean(plogis(logit + spread)))
  }
  cells <- lme4::getME(fit, "X")
  covariance <- as.matrix(vcov(fit))
  found <- NULL
  for (factor in names(design)) {
    shares <- function(level) colMeans(cells[design[[factor]] == level, , drop = FALSE])
    levels <- sort(setdiff(design[[factor]], ""), method = "radix")
    for (level in levels[-1]) {
      weights <- shares(level) - shares(levels[1])
      effect <- sum(weights * means)
      margin <- qnorm(0.975) * sqrt(drop((weights * slopes) %*% covariance %*% (weights * slopes)))
      found <- rbind(found, data.frame(factor, level, against = levels[1], effect,
                                       low = effect - margin, high = effect + margin))
    }
  }
  found
}

display <- function(table) {
  print(rapply(table, round, "numeric", how = "replace", digits = 4), row.names = FALSE)
}

options(warn = 1, width = 200)
file <- list.files(file.path(ROOT, "data"), "[tT]rials_data.csv$", full.names = TRUE)
trials <- counted(read(file))
if (!nrow(trials) || !file.exists(file.path(ROOT, "results", "headline.csv"))) {
  stop("This data set has no results to reproduce. Its README.md says why.")
}
if (any(trials$source != "live")) {
  cat(toupper(trials$source[1]), "DATA: these are not real participants.\n\n")
}

scores <- score(trials)
table <- compare(trials, scores)
display(table)

usable <- names(Filter(function(values) !all(is.na(values)), scores))
outcome <- c(commandArgs(trailingOnly = TRUE), intersect(OUTCOMES, usable), usable)[1]
if (!outcome %in% usable) {
  stop("There is no outcome '", outcome, "'. Choose from: ", toString(usable), ".")
}
failed <- function(error) cat("The model could not be fitted:", conditionMessage(error), "\n")
invisible(tryCatch(mixed_model(trials, scores[[outcome]], outcome), error = failed))

if (!all(table$agrees)) {
  stop(sum(!table$agrees), " of ", nrow(table), " numbers DIFFER from relylab's.")
}
cat("\nAll", nrow(table), "headline numbers agree with relylab's.\n")
