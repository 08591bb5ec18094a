/** Time each screen, and note when the participant looks away from it. */

import { Conduct } from "./conduct.js";

export class Stopwatch {
  constructor() {
    this.conduct = new Conduct();
    this.restart(false);
    addEventListener("blur", () => this.focusLosses++);
    document.addEventListener("visibilitychange", () => this.countHidden());
  }

  /** @param {boolean} reloaded whether the screen may have been seen before this page load */
  restart(reloaded) {
    this.reloaded = reloaded;
    this.measured = {};
    this.conduct.restart();
    this.restartClock();
    this.focusLosses = 0;
    this.hiddenMs = 0;
    this.hiddenSince = document.hidden ? this.shownAt : null;
  }

  restartClock() {
    this.shownAt = performance.now();
  }

  countHidden() {
    const now = performance.now();
    this.hiddenMs += now - (this.hiddenSince ?? now);
    this.hiddenSince = document.hidden ? now : null;
  }

  read() {
    this.countHidden();
    return {
      ...this.measured,
      ...this.conduct.read(),
      rt_ms: Math.round(performance.now() - this.shownAt),
      hidden_ms: Math.round(this.hiddenMs),
      focus_losses: this.focusLosses,
      reloaded: this.reloaded,
      time: new Date().toISOString(),
    };
  }
}
