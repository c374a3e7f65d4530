import { renderToString } from 'preact-render-to-string';
import { groupBy, unique } from '../../../base/lists.ts';
import type { Report } from '../../../model/report.ts';
import { buildKey, isAuditRun } from '../../../model/runs.ts';
import { viewUnscripted } from '../../views/report.ts';
import { describeLegend, viewAdvice, viewSkipped } from '../../views/scorecard.ts';
import { METHOD } from '../../views/words.ts';
import type { Presentation } from '../document.ts';
import { plain } from '../plain.ts';
import { Blocks } from './blocks.tsx';
import { levels, listEntries, Matrix } from './matrix.tsx';
import { EntryPanel, RunPanel } from './panels.tsx';
import { style } from './style.ts';

/** One file, with no script and nothing fetched. */
export function toHtml({ title, blocks, report }: Presentation): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{plain(title)}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <main>
          <h1>{plain(title)}</h1>
          {report?.scorecards.length ? <Audit report={report} /> : <Blocks blocks={blocks()} />}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

function Audit({ report }: { report: Report }) {
  const cards = report.scorecards.filter(({ scenarios }) => scenarios.length > 0);
  const entries = listEntries(
    cards,
    new Set(report.runs.flatMap(({ audit, scenario }) => (audit?.racy && scenario) || [])),
  );
  // Of a scenario that was played more than once, the first run is shown.
  const runs = [...groupBy(report.runs.filter(isAuditRun), (run) => `${buildKey(run)}\n${run.scenario}`)];
  const ids = new Map(runs.map(([key], index) => [key, `r${index}`]));
  const platforms = unique(cards.map(({ platform }) => `${platform?.os} ${platform?.arch}`));
  return (
    <>
      <p>
        {METHOD} Measured on {plain(platforms.join(', '))}. Open a cell for its scenarios.
      </p>
      <p class="legend">
        {Object.entries(levels).map(([level, { mark, meaning }]) => (
          <span class={level}>
            {mark} {meaning}
          </span>
        ))}
      </p>
      <Matrix label="Signals" cards={cards} entries={entries.filter(({ field }) => !field)} />
      <p class="dim">{describeLegend(cards)}</p>
      {[...groupBy(cards, ({ title }) => title)].map(([title, builds]) => (
        <>
          <h2>{plain(title)}: the raw fields that pipelines gate on</h2>
          <Matrix
            label={plain(`Raw fields of ${title}`)}
            cards={builds}
            entries={entries.filter(({ field, card }) => field && builds.includes(card))}
          />
        </>
      ))}
      <Blocks
        blocks={[
          ...viewAdvice(cards),
          ...report.scorecards.flatMap((card) =>
            viewSkipped(card).map((block) =>
              'heading' in block ? { ...block, heading: `Not scored in ${card.key}` } : block,
            ),
          ),
          ...viewUnscripted(report),
        ]}
      />
      {entries.map((entry) => (
        <EntryPanel entry={entry} idOf={(scenario) => ids.get(`${entry.card.key}\n${scenario}`) ?? ''} />
      ))}
      {runs.map(([key, [run]]) => (
        <RunPanel id={ids.get(key) ?? ''} title={buildKey(run)} run={run} />
      ))}
    </>
  );
}
