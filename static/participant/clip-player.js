/** One trial's clip: its plays, and the notes of them that the server gets. */

import { controls } from "./clip-controls.js";
import { h } from "./dom.js";
import { gettext } from "./words.js";

const rounded = (seconds) => Math.round((seconds ?? 0) * 1000) / 1000;

export class Player {
  constructor({ item: { clip }, playback, number }, media) {
    Object.assign(this, { clip, number, media, unsent: [], playing: false });
    this.plays = playback.plays;
    this.finished = playback.finished;
    /** Where the play that is under way has got to, or null. */
    this.at = playback.position;
    if (this.at) this.seek(this.at);

    media.onpause = () => this.paused();
    media.onplay = () => this.playing || this.pressedElsewhere();
    media.ontimeupdate = () => this.advance();
    media.onseeking = () => this.undoSkip();
    media.onended = () => this.end();
    media.onerror = () => this.fail();
    Object.assign(this, controls(this));
    this.refresh();
  }

  /** @returns {number | null} plays that can still be started */
  get left() {
    return this.clip.most_plays && this.clip.most_plays - this.plays;
  }

  get mayRespond() {
    return this.finished || !this.clip.play_to_end;
  }

  /** Another tab's plays count too, so a player that is behind the server is made anew. */
  fits({ item, number, playback }) {
    const isLevel = playback.plays === this.plays && (this.finished || !playback.finished);
    const isSame = JSON.stringify(item.clip) === JSON.stringify(this.clip);
    return isSame && number === this.number && isLevel;
  }

  attach(screen, ui) {
    Object.assign(this, { screen, ui, moving: true });
    this.announce("");
    const played = new Promise((resolve) => {
      this.allowResponse = resolve;
    });
    if (this.mayRespond) this.allowResponse();
    ui.shown.then(() => {
      this.moving = false;
      if (this.playing) this.start();
      this.note(screen.playback.holds_clock && !this.clip.play_to_end ? "ready" : null);
      this.measure();
    });
    return { node: this.node, played };
  }

  release() {
    Object.assign(this, { ui: null, playing: false });
    this.media.onerror = null;
    this.media.removeAttribute("src");
    this.media.load();
  }

  /** One that falls between two screens waits for the next. */
  note(what, at = this.at) {
    if (what) this.unsent.push({ clip: what, ...(at && { at: rounded(at) }) });
    const opening = this.clip.play_to_end ? "end" : "ready";
    for (const action of this.moving || !this.ui ? [] : this.unsent.splice(0)) {
      // The clock starts with this one, so it is answered with a new screen.
      if (action.clip === opening && this.screen.playback.holds_clock) this.ui.send(action);
      else this.ui.record(action).then((sent) => sent === false && this.unsent.push(action));
    }
  }

  /** For an answer that comes in mid-play. */
  measure() {
    this.ui?.measure({ clip_at: rounded(this.at) });
  }

  toggle() {
    if (this.playing) this.pause();
    else if (this.at === null) this.playFromStart();
    else {
      this.note("resume");
      this.start();
    }
  }

  playFromStart() {
    if (this.left === 0) return;
    this.note("play");
    this.plays++;
    this.at = 0;
    this.seek(0);
    this.measure();
    this.start();
  }

  start() {
    this.playing = true;
    this.media.play().catch((error) => error.name === "NotAllowedError" && this.pause());
    this.refresh();
  }

  pause() {
    if (!this.playing) return;
    this.advance();
    this.playing = false;
    this.media.pause();
    this.note("pause");
    this.refresh();
  }

  /** By a headset's button, a phone call, or the screen's being replaced. */
  paused() {
    if (this.media.ended || !this.media.paused || this.moving) return;
    if (this.node.isConnected) return this.pause();
    if (this.screen?.deadline) this.measure(); // time may have run out
    this.playing = false;
  }

  /** A headset's button may go on with a play, and start none. */
  pressedElsewhere() {
    if (this.at !== null && this.node.isConnected) this.toggle();
    else this.media.pause();
  }

  advance() {
    if (!this.playing || this.media.seeking) return;
    this.at = this.media.currentTime;
    if (this.node.isConnected) this.measure();
    this.refresh();
  }

  seek(at) {
    this.isOwnSeek = true;
    this.media.currentTime = at;
  }

  /** A phone's lock screen offers skipping, whatever the page does. */
  undoSkip() {
    if (this.isOwnSeek) this.isOwnSeek = false;
    else this.seek(this.at ?? 0);
  }

  end() {
    if (this.at === null || !this.ui) return;
    this.note("end", this.media.currentTime);
    const opensResponse = !this.mayRespond;
    Object.assign(this, { playing: false, finished: true, at: null });
    this.refresh();
    if (!opensResponse || this.screen.playback.holds_clock) return;
    this.announce(gettext("You can answer now."));
    this.ui.restartClock();
    this.allowResponse();
  }

  /** Damage further in than the start shows only now, and must strand nobody. */
  fail() {
    Object.assign(this, { playing: false, number: null }); // it fits no later screen
    const apology = gettext("This question's recording would not load, so we will skip it.");
    const skip = () => this.ui.send({ fault: "media" });
    if (!this.ui || this.screen.final || this.screen.stage === "feedback")
      return this.node.replaceChildren();
    this.node.replaceChildren(
      h("p", { role: "alert" }, apology),
      this.ui.button(gettext("Continue"), skip),
    );
  }
}
