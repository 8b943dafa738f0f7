# Save as .github/workflows/featlint.yaml. Set the repository variable FEATLINT_SOURCE to
# git+<the URL of featlint's repository>@<a commit>, or to the path of a copy of it.
name: featlint

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  featlint:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # for the SARIF upload in a private repository
      security-events: write # for the SARIF upload
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install featlint, and Pango for the PDF
        env:
          FEATLINT_SOURCE: ${{ vars.FEATLINT_SOURCE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
          python -m pip install "${FEATLINT_SOURCE:?set this repository variable}"

      # Fetch the data here, for example with `dvc pull`.

      - name: Check the features
        run: featlint check --format github --report featlint.pdf

      # The steps below also run after a failed check, whose verdict they need not repeat.
      - name: Write the summary and the SARIF file
        id: formats
        if: ${{ !cancelled() }}
        run: |
          featlint check --format markdown > featlint.md || test -s featlint.md
          featlint check --format sarif > featlint.sarif || test -s featlint.sarif
          cat featlint.md >> "$GITHUB_STEP_SUMMARY"
      - name: Attach the PDF
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: featlint-report
          path: featlint.pdf
      - name: Comment on the pull request
        # A pull request from a fork has a read-only token.
        if: >-
          ${{ !cancelled() && steps.formats.outcome == 'success'
          && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        # Every workflow comments as the same bot, so a mark tells featlint's comment from the others.
        run: |
          mark='<!-- featlint -->'
          { echo "$mark"; cat featlint.md; } > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          own=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id"
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
      # Delete this step if the repository does not have code scanning.
      - name: Upload to code scanning
        if: ${{ !cancelled() && steps.formats.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: featlint.sarif
          category: featlint
