# Shows what a pull request does to the agents' prompts and to their bill.
name: Prompt diff

on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  # The git URL that you install cutline from.
  CUTLINE_GIT: ${{ vars.CUTLINE_GIT }}
  BASE: ${{ github.event.pull_request.base.sha }}

jobs:
  diff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # A shallow clone does not hold the base.
          fetch-depth: 0
          persist-credentials: false

      - name: Find the version of cutline
        id: version
        run: echo "commit=$(git ls-remote "$CUTLINE_GIT" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/cutline
          key: cutline-${{ runner.os }}-${{ steps.version.outputs.commit }}

      - name: Install cutline
        if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$CUTLINE_GIT"

      # Install your agents' own packages here, such as with `npm ci`.

      - name: Write the comment
        run: cutline diff --base "$BASE" --format markdown > "$RUNNER_TEMP/comment.md"

      - name: Post the comment
        # A pull request from a fork gets no token that can write.
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md" --edit-last --create-if-none

      - name: Annotate the changes, and hold the cost
        run: cutline diff --base "$BASE" --format github --max-increase 5

      - name: Check the calls
        if: ${{ !cancelled() }}
        run: cutline check --format github
