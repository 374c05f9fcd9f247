name: skillrun review
description: Review a pull request with skillrun, and show the findings as annotations, comments or SARIF.

inputs:
  model:
    description: The model, as PROFILE/NAME. With base-url, its name at that endpoint.
    required: true
  base-url:
    description: The address of a server that no profile names.
  api:
    description: What base-url speaks. One of chat, which is the default, responses, anthropic and ollama.
  api-key:
    description: The key for base-url. A profile reads its own variable, such as ANTHROPIC_API_KEY, from the step's env.
  skill:
    description: The skill that reviews, by name or path, such as your own copy of code-review.
    default: code-review
  depth:
    description: One of quick, normal and thorough.
  focus:
    description: What the reviewers should look at most.
  lint:
    description: A linter's SARIF file, whose results the reviewers do not repeat.
  allow:
    description: Grants, as for --allow, one on each line.
  fail-on:
    description: Fail on a finding this severe or worse. One of none, critical, warning and suggestion.
  post:
    description: Post the review on the pull request. It needs the permission pull-requests write.
  sarif-file:
    description: Also write the review to this file, as SARIF.
  target:
    description: What to review, as for skillrun code-review --args.
    default: ${{ github.event.pull_request.number }}
  skills-from:
    description: The revision from which the project's skills, agents and hooks are read.
    default: ${{ github.event.pull_request.base.sha || github.sha }}
  github-token:
    description: The token that reads the pull request, and posts.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: skillrun's exit code, such as 3 for a review that is incomplete, or 4 when fail-on fired.
    value: ${{ steps.review.outputs.exit-code }}
  sarif-file:
    description: The SARIF file, if one was written.
    value: ${{ steps.review.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: stable # go.mod would get exactly its oldest version, without the later security fixes
        cache: false # it would be keyed on the go.sum of the project under review

    - id: build
      name: Build skillrun
      shell: bash
      env:
        GOWORK: "off"
        GOFLAGS: -buildvcs=false
        CGO_ENABLED: "0"
      run: |
        go build -C "$GITHUB_ACTION_PATH/../../.." -o "$RUNNER_TEMP/skillrun-bin/" ./cmd/skillrun
        echo "$RUNNER_TEMP/skillrun-bin" >>"$GITHUB_PATH"

    - id: review
      name: Review
      shell: bash
      env:
        SKILLRUN_MODEL: ${{ inputs.model }}
        SKILLRUN_BASE_URL: ${{ inputs.base-url }}
        SKILLRUN_API: ${{ inputs.api }}
        SKILLRUN_API_KEY: ${{ inputs.api-key }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        SKILL: ${{ inputs.skill }}
        DEPTH: ${{ inputs.depth }}
        FOCUS: ${{ inputs.focus }}
        LINT: ${{ inputs.lint }}
        ALLOW: ${{ inputs.allow }}
        FAIL_ON: ${{ inputs.fail-on }}
        POST: ${{ inputs.post }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        TARGET: ${{ inputs.target }}
        SKILLS_FROM: ${{ inputs.skills-from }}
      run: |
        export SKILLRUN_HOME="${SKILLRUN_HOME:-$RUNNER_TEMP/skillrun}"
        # Only what is given is passed on, as a team's skill may have other inputs and defaults.
        flags=(${DEPTH:+"--depth=$DEPTH"} ${FOCUS:+"--focus=$FOCUS"} ${LINT:+"--lint=$LINT"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${POST:+"--post=$POST"})
        while read -r grant; do
          flags+=(${grant:+"--allow=$grant"})
        done <<<"$ALLOW"
        code=0
        skillrun run "${SKILL:-code-review}" --args="$TARGET" --skills-from="$SKILLS_FROM" --format=github "${flags[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"

        # After any other code there is no review, and `last` may be an earlier job's.
        case "$code" in 0 | 1 | 3 | 4) ;; *) exit "$code" ;; esac
        skillrun show last --format=markdown >>"$GITHUB_STEP_SUMMARY" || exit 1
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          rm -f -- "$SARIF_FILE" # the change may have put a link there
          skillrun show last --format=sarif >"$SARIF_FILE"
          echo "sarif-file=$SARIF_FILE" >>"$GITHUB_OUTPUT"
        fi
        exit "$code"
