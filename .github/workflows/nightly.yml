# Audits each agent's baseline and latest build on each system, merges the records, and fails on drift.
# It needs no secrets: the model is a script. Once a change is understood, move that baseline forward.
name: Nightly audit

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  audit:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        side: [baseline, latest]
        agent:
          - { name: codex, format: jsonl, baseline: 0.177.4 }
          - { name: claude, format: stream-json, baseline: 2.1.358 }
          - { name: claude, format: json, baseline: 2.1.358 }
          - { name: gemini, format: stream-json, baseline: 0.72.0 }
          - { name: opencode, format: json, baseline: 1.19.5 }
          - { name: kilo, format: json, baseline: 7.7.7 }
          - { name: copilot, format: json, baseline: 1.0.102 }
          - { name: qwen, format: json, baseline: 0.35.1 }
          - { name: pi, format: json, baseline: 1.12.0 }
          - { name: cline, format: json, baseline: 3.0.76 }
          - { name: droid, format: json, baseline: 0.215.0 }
          - { name: kimi, format: json, baseline: 2.1.0 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Let Codex's sandbox make user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - name: Audit
        env:
          AGENT: ${{ matrix.agent.name }}@${{ matrix.side == 'latest' && 'latest' || matrix.agent.baseline }}:${{ matrix.agent.format }}
        run: node dist/cli/bin.js audit "$AGENT" --out records
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.side }}-${{ matrix.os }}-${{ matrix.agent.name }}-${{ matrix.agent.format }}
          path: records

  drift:
    needs: audit
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: baseline-*
          path: records/baseline
      - uses: actions/download-artifact@v4
        with:
          pattern: latest-*
          path: records/latest
      - name: Merge
        run: node dist/cli/bin.js inspect records --report report/audit.html --report report/audit.json
      - name: Fail on drift
        run: node dist/cli/bin.js diff records/baseline records/latest --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report

  # This job runs releases that are hours old, so it may not write to the repository. It leaves a patch to apply.
  history:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Let Codex's sandbox make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run history
      - name: Save what is new
        if: ${{ !cancelled() }}
        run: |
          git add --all
          git diff --cached > "$RUNNER_TEMP/history.patch"
          git diff --cached --stat | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: history
          path: ${{ runner.temp }}/history.patch
