/** Counts the checks for which a pane has stood still. Pure. */

/** Cron starts a run a little early as often as a little late. */
const intervalShareMin = 0.9;

/** When the wall clock and the waking clock part by more than this, the machine has slept or its clock was set. */
const driftMsMax = 5000;

export interface Moment {
  at: number;
  awakeMs: number;
}

interface Sample {
  /** Of the screen, and of the screen without its spinners and clocks. */
  hash: string;
  maskedHash: string;
  /** Changes with any other sign of life. */
  pulse: string;
}

export interface Progress extends Sample {
  frozen: number;
  quiet: number;
  changedAt: number;
  counted: Moment;
}

export function advance(before: Progress | undefined, sample: Sample, now: Moment, intervalMs: number): Progress {
  const fresh = { ...sample, frozen: 0, quiet: 0, changedAt: now.at, counted: now };
  if (!before || before.maskedHash !== sample.maskedHash || before.pulse !== sample.pulse) return fresh;
  const passedMs = now.awakeMs - before.counted.awakeMs;
  // After a sleep an agent needs time to notice that its connection is gone.
  if (Math.abs(now.at - before.counted.at - passedMs) > driftMsMax) return { ...fresh, changedAt: before.changedAt };
  const step = Number(passedMs >= intervalMs * intervalShareMin);
  return {
    ...sample,
    frozen: before.hash === sample.hash ? before.frozen + step : 0,
    quiet: before.quiet + step,
    changedAt: before.changedAt,
    counted: step ? now : before.counted,
  };
}
