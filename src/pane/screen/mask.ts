const clocks =
  /\b\d{1,2}:\d\d(:\d\d)?(\s?[AP]M)?\b|(\b\d+(\.\d+)?\s?(ms|[smhd]|secs?|seconds?|mins?)\b\s?)+|\b(\d+[hm])+\d+[ms]\b/gi;
const spinners = /[\u2800-\u28ff·•◦●○⏺◐◓◑◒◜◝◞◟◠◡✢✳✶✻✽∗⬝■▁▂▃▅▆▇🌑-🌘🕐-🕛]|(?<!\S)[|/\\*-](?!\S)|\.{1,3}(?!\S)/gu;

/** A screen without what moves by itself. Counts of tokens stay, since they show that the model is answering. */
export function masked(lines: string[], noise?: RegExp): string {
  const text = lines.join("\n");
  return (noise ? text.replace(noise, "") : text).replace(clocks, "").replace(spinners, "").replace(/\s+/g, "");
}

/** Two FNV-style hashes side by side. It only has to notice change, and loading `node:crypto` would cost more. */
export function fingerprint(text: string): string {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 15);
  }
  return [high, low].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
