name: agent-envelope gate
description: Runs a coding agent, or follows a step that did, and passes only if work happened.

inputs:
  run:
    description: The agent's command, run by bash. Give one of run, snapshot and since.
  snapshot:
    description: Only measure the tree into this file, before another step runs the agent.
  since:
    description: Judge the changes since this snapshot.
  log:
    description: With since, the files that hold the agent's output, one a line. Without any, its session file is read.
  exit-code:
    description: With since, the agent's exit code.
  agent:
    description: The agent, as NAME or NAME@VERSION, where neither the command nor a log tells.
  accept:
    description: The verdicts that pass, comma-separated. By default only changed does.
  review:
    description: true to pass a review, which read something, changed nothing and left a final message.
    default: "false"
  check:
    description: Commands that must exit 0 afterwards, one a line.
  expect:
    description: Globs that must each match some of the work, one a line.
  forbid:
    description: Globs that must match none of the work, one a line.
  ignore:
    description: Globs for changes that are no work, one a line.
  fail-on:
    description: Findings that fail the step, comma-separated.
  report:
    description: Report files to write (.json, .md, .xml, .html), one a line.
  timeout:
    description: The limit for the command and each check, such as 20m.
  working-directory:
    description: Where the command runs. The whole repository around it is measured.
    default: .

outputs:
  passed:
    description: true or false.
    value: ${{ steps.gate.outputs.passed }}
  verdict:
    description: changed, unchanged, refused, reverted, write-failed, incomplete, unknown or broke.
    value: ${{ steps.gate.outputs.verdict }}
  retryable:
    description: true where the model's service failed before anything was attempted.
    value: ${{ steps.gate.outputs.retryable }}
  changed-count:
    description: How many files the work changed.
    value: ${{ steps.gate.outputs.changed-count }}
  changed-files:
    description: The work, one path a line, up to 100 KB.
    value: ${{ steps.gate.outputs.changed-files }}
  changed-files-path:
    description: A file that lists all of the work, one path a line.
    value: ${{ steps.gate.outputs.changed-files-path }}
  final-message:
    description: The agent's last message, up to 100 KB. It is untrusted text.
    value: ${{ steps.gate.outputs.final-message }}
  final-message-path:
    description: A file that holds the whole message.
    value: ${{ steps.gate.outputs.final-message-path }}
  records:
    description: The folder that holds the run's record, to upload.
    value: ${{ steps.gate.outputs.records }}

runs:
  using: composite
  steps:
    - name: Build agent-envelope
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        test -f dist/cli/bin.js || npm ci --include=dev --no-audit --no-fund

    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none is ever read as part of this script.
      env:
        GATE_RUN: ${{ inputs.run }}
        GATE_SNAPSHOT: ${{ inputs.snapshot }}
        GATE_SINCE: ${{ inputs.since }}
        GATE_LOG: ${{ inputs.log }}
        GATE_EXIT_CODE: ${{ inputs.exit-code }}
        GATE_AGENT: ${{ inputs.agent }}
        GATE_ACCEPT: ${{ inputs.accept }}
        GATE_REVIEW: ${{ inputs.review }}
        GATE_CHECK: ${{ inputs.check }}
        GATE_EXPECT: ${{ inputs.expect }}
        GATE_FORBID: ${{ inputs.forbid }}
        GATE_IGNORE: ${{ inputs.ignore }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_REPORT: ${{ inputs.report }}
        GATE_TIMEOUT: ${{ inputs.timeout }}
      run: |
        if [ -n "$GATE_SNAPSHOT" ] && [ -n "$GATE_RUN$GATE_SINCE" ]; then
          echo "::error::Give one of run, snapshot and since."
          exit 2
        fi
        add() {
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1" "$line"); fi
          done <<< "$2"
        }
        if [ -n "$GATE_SNAPSHOT" ]; then
          args=(snapshot "$GATE_SNAPSHOT")
        else
          args=(gate --github --out "$(mktemp -d "$RUNNER_TEMP/records.XXXXXX")")
          add --since "$GATE_SINCE"
          add --log "$GATE_LOG"
          add --exit-code "$GATE_EXIT_CODE"
          add --agent "$GATE_AGENT"
          add --accept "$GATE_ACCEPT"
          case $GATE_REVIEW in
            true) args+=(--review) ;;
            false | '') ;;
            *) echo "::error::review must be true or false."; exit 2 ;;
          esac
          add --check "$GATE_CHECK"
          add --forbid "$GATE_FORBID"
          add --fail-on "$GATE_FAIL_ON"
          add --report "$GATE_REPORT"
          add --timeout "$GATE_TIMEOUT"
        fi
        add --expect "$GATE_EXPECT"
        add --ignore "$GATE_IGNORE"
        if [ -n "$GATE_RUN" ]; then args+=(-- bash -eo pipefail -c "$GATE_RUN"); fi
        # On one stream, the runner cannot read the agent's text ahead of the line that tells it to obey none.
        exec node "$GITHUB_ACTION_PATH/dist/cli/bin.js" "${args[@]}" < /dev/null 2>&1
