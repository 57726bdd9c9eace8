const clocks =
  /\b\d{1,2}:\d\d(:\d\d)?(\s?[AP]M)?\b|(\b\d+(\.\d+)?\s?(ms|[smhd]|secs?|seconds?|mins?)\b\s?)+|\b(\d+[hm])+\d+[ms]\b/gi;
const spinners = /[\u2800-\u28ff·•◦●○⏺◐◓◑◒◜◝◞◟◠◡✢✳✶✻✽∗⬝■▁▂▃▅▆▇🌑-🌘🕐-🕛]|(?<!\S)[|/\\*-](?!\S)|\.{1,3}(?!\S)/gu;

/** A screen without what moves by itself. Counts of tokens stay, since they show that the model is answering. */
export function masked(lines: string[], noise?: RegExp): string {
  const text = lines.join("\n");
  return (noise ? text.replace(noise, "") : text).replace(clocks, " ").replace(spinners, "").replace(/\s+/g, "");
}
