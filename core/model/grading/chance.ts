export interface PassCount {
  passed: number;
  runs: number;
}

const ONE_SIDED_LEVEL = 0.025;

/** Whether the first arm's lead is unlikely to be chance: Fisher's exact test, at 5% for both sides. */
export function isAhead(first: PassCount, second: PassCount): boolean {
  const passes = first.passed + second.passed;
  const allWays = logChoose(first.runs + second.runs, passes);
  let chance = 0;
  for (let own = first.passed; own <= Math.min(first.runs, passes); own++)
    chance += Math.exp(logChoose(first.runs, own) + logChoose(second.runs, passes - own) - allWays);
  return chance < ONE_SIDED_LEVEL;
}

function logChoose(from: number, count: number) {
  let total = 0;
  for (let taken = 0; taken < count; taken++) total += Math.log((from - taken) / (taken + 1));
  return total;
}
