// The script of release.html. It looks a release up with the code and the views of `agent-envelope signals`.

import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { MeasuredAgent } from '../../core/model/schemas/features.ts';
import { Blocks } from '../../core/render/formats/html/blocks.tsx';
import { viewTypedRelease } from './release.ts';

/** The site's build puts the data here. */
declare const AGENTS: MeasuredAgent[];
declare const location: { search: string };
declare const document: {
  querySelector(selector: '.box input'): { value: string };
  querySelector(selector: '.box + p'): { outerHTML: string };
};

const typed = new URLSearchParams(location.search).get('release') ?? '';
if (typed.trim()) {
  document.querySelector('.box input').value = typed;
  document.querySelector('.box + p').outerHTML = renderToString(h(Blocks, { blocks: viewTypedRelease(AGENTS, typed) }));
}
