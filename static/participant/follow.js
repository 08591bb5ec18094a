/** Follow the text of the effect that a run awaits, such as a language model's reply. */

const SILENCE_MS = 15000;

/**
 * @param {(text: string) => boolean} onText gets the whole text so far, and says whether to go on
 * @returns {Promise<void>} once the stream has ended, for whatever reason
 */
export function listen(onText) {
  return new Promise((resolve) => {
    const source = new EventSource("stream");
    let [text, timer] = ["", setTimeout(stop, SILENCE_MS)];
    function stop() {
      clearTimeout(timer);
      source.close();
      resolve();
    }
    source.onerror = stop;
    source.onmessage = ({ data }) => {
      const news = JSON.parse(data);
      text = news.text ?? text + news.more;
      clearTimeout(timer);
      timer = setTimeout(stop, SILENCE_MS);
      if (!onText(text)) stop();
    };
  });
}
