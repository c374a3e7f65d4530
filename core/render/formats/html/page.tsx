import { createHash } from 'node:crypto';
import { renderToString } from 'preact-render-to-string';
import { blocksIn, type Content, type Panel, type Presentation, type Span } from '../document.ts';
import { plain } from '../plain.ts';
import { Blocks, idOf } from './blocks.tsx';
import { countUnpacked, Packed } from './packed.tsx';
import { script as common } from './script.ts';
import { style } from './style.ts';
import { List } from './text.tsx';

/** One file that fetches nothing, and in which no script but our own can run. */
export function toHtml({ title, date, links = [], blocks: view, script: own = '' }: Presentation): string {
  const all = blocksIn(view('page'));
  const [first] = all;
  const hasHeadline = first && 'heading' in first && first.level === 1;
  const blocks = hasHeadline ? all.slice(1) : all;
  const contents = blocks.flatMap((block) =>
    'heading' in block && block.level !== 3 ? { text: block.heading, link: `#${idOf(block)}` } : [],
  );
  const panels = panelsIn(blocks);
  const drawPanel = ({ id, panel, blocks: details }: Panel) => (
    <article class="panel" id={id}>
      <a href="#top">← {plain(title)}</a>
      <h1 tabindex={-1}>{plain(panel)}</h1>
      <Blocks blocks={details} />
    </article>
  );
  const script = common + own;
  const digest = createHash('sha256').update(script).digest('base64');
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content={`default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${digest}'`}
        />
        <title>{plain(title)}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <header>
          <b>agent-envelope</b>
          {links.length > 0 && <Links label="Pages" links={links} />}
          <p>
            {date ? 'Measured' : 'Written'} <time>{(date ?? new Date().toISOString()).slice(0, 10)}</time>
          </p>
        </header>
        <main>
          <article class="overview">
            <h1>{plain(hasHeadline ? first.heading : title)}</h1>
            {contents.length > 2 && <Links label="Contents" links={contents} />}
            {countUnpacked(panels) < panels.length && (
              <noscript>
                <p class="warn">
                  This page is large, so most of its rows and details are packed. Allow scripts to see them, or read the
                  JSON report.
                </p>
              </noscript>
            )}
            <Blocks blocks={blocks} />
            {panels.length > 0 && (
              <p class="in-print dim">The details behind the links are not printed here. Open a link to print them.</p>
            )}
          </article>
          <Packed items={panels} draw={drawPanel} />
        </main>
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}

const Links = ({ label, links }: { label: string; links: Span[] }) => (
  <nav aria-label={label}>
    <List items={links} />
  </nav>
);

const panelsIn = (content: Content): Panel[] =>
  blocksIn(content).flatMap((block) => ('panel' in block ? block : 'blocks' in block ? panelsIn(block.blocks) : []));
