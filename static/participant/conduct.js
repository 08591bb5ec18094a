/** Count copying, pasting and scripted clicks. No text and no key is ever read. */

const TYPED = "textarea, input:not([type=radio], [type=checkbox], [type=range])";

/** @param {Event} event */
const inAnswer = (event) => event.target instanceof Element && event.target.matches(TYPED);

export class Conduct {
  constructor() {
    this.restart();
    this.holdsOwnWords = false;
    const on = (type, listener) => addEventListener(type, listener, { capture: true });
    on("copy", (event) => this.noteCopy(event));
    on("cut", (event) => inAnswer(event) && this.noteCopy(event));
    on("paste", (event) => inAnswer(event) && !this.holdsOwnWords && this.pasted.add(event.target));
    on("click", (event) => this.noteClick(event));
    // Once they have been elsewhere, the clipboard may hold anything.
    addEventListener("blur", () => {
      this.holdsOwnWords = false;
    });
  }

  restart() {
    this.copies = 0;
    this.pasted = new Set();
    this.scriptedEvents = 0;
  }

  /** Moving one's own words about is only editing. */
  noteCopy(event) {
    if (inAnswer(event)) this.holdsOwnWords = true;
    else if (getSelection()?.isCollapsed === false) {
      this.holdsOwnWords = false;
      this.copies++;
    }
  }

  /**
   * Keyboard extensions click by script just after a real key, and password managers click the
   * boxes that they fill. Neither counts. Screen readers' clicks are trusted.
   */
  noteClick(event) {
    const byHand = event.isTrusted || (navigator.userActivation?.isActive ?? true);
    if (!byHand && !inAnswer(event)) this.scriptedEvents++;
  }

  read() {
    return {
      copies: this.copies,
      pastes: this.pasted.size,
      scripted_events: this.scriptedEvents,
      webdriver: navigator.webdriver === true,
    };
  }
}
