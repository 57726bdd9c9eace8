/** When a limit ends, by a host's own words: "resets 9pm (Europe/Rome)", "try again at Jan 5th, 2027 8:20 PM". */
import ms, { type StringValue } from "ms";

const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const lead = String.raw`\b(?:resets?|try again)`;
const relative = new RegExp(String.raw`${lead} (?:in|after) ((?:[\d.]+ ?[a-z]+[ ,]*(?:and )?)+)`, "i");
const absolute = new RegExp(
  String.raw`${lead}(?: at| on)? (?:(?<month>${months.join("|")})[a-z]* (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?)?` +
    String.raw`(?<hour>\d{1,2})(?::(?<minute>\d\d))?(?: ?(?<half>[ap]m))?(?: \((?<zone>[\w/+-]+)\))?`,
  "i",
);

const dayMs = 86_400_000;

/** No limit lasts longer, and a far greater number is no date at all. */
const delayMsMax = 366 * dayMs;

/** The wall clock in `zone` at that moment, as if it were UTC. */
function wallClock(at: number, zone: string | undefined): Date {
  return new Date(`${new Date(at).toLocaleString("sv-SE", { timeZone: zone }).replace(" ", "T")}Z`);
}

function momentOf(wall: number, zone: string | undefined): number {
  // The second step mends a first guess that fell on the other side of a change to summer time.
  const step = (guess: number) => guess + wall - wallClock(guess, zone).getTime();
  return step(step(wall));
}

function delayIn(text: string): number | undefined {
  const parts = relative.exec(text)?.[1]?.match(/[\d.]+ ?[a-z]+/gi) ?? [];
  const total = parts.reduce((sum, part) => sum + (ms(part as StringValue) ?? 0), 0);
  return total > 0 && total <= delayMsMax ? total : undefined;
}

/**
 * The moment that `text` states, if any. A delay counts from `seenAt`. A time with no date is its first occurrence
 * after `notBefore`, and one with no zone is local.
 */
export function resetTime(text: string, seenAt: number, notBefore = seenAt): number | undefined {
  const delayMs = delayIn(text);
  if (delayMs) return seenAt + delayMs;
  const { month, day, year, hour, minute, half, zone } = absolute.exec(text)?.groups ?? {};
  if (!hour || (!minute && !half) || Number(hour) > (half ? 12 : 23) || Number(minute) > 59) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hour);
  const timeMs = (hours * 60 + Number(minute ?? 0)) * 60_000;
  try {
    const today = wallClock(notBefore, zone);
    if (!month) {
      const midnight = today.setUTCHours(0, 0, 0, 0);
      return [0, dayMs].map((later) => momentOf(midnight + later + timeMs, zone)).find((at) => at > notBefore);
    }
    const years = year ? [Number(year)] : [-1, 0, 1].map((later) => today.getUTCFullYear() + later);
    return years
      .map((each) => new Date(Date.UTC(each, months.indexOf(month.toLowerCase()), Number(day))))
      .filter((date) => date.getUTCDate() === Number(day))
      .map((date) => momentOf(date.getTime() + timeMs, zone))
      .sort((a, b) => Math.abs(a - seenAt) - Math.abs(b - seenAt))[0];
  } catch {
    // A zone that is not known here states no moment.
    return undefined;
  }
}
