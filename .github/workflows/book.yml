name: Book

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1" # weekly, on the newest Python and dependencies
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WEEKLY: ${{ github.event_name == 'schedule' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.WEEKLY == 'true' && '3.x' || '3.11' }}
          cache: pip
      - name: Install the locked dependencies
        if: env.WEEKLY != 'true'
        run: python -m pip install --requirement requirements.txt --editable .
      - name: Install the newest dependencies
        if: env.WEEKLY == 'true'
        run: python -m pip install --upgrade --upgrade-strategy eager --editable ".[dev]"
      - name: Lint
        if: runner.os == 'Linux'
        run: ruff check && ruff format --check && mypy
      - run: riddler build
      # Every hosted runner has Google Chrome, and sets CI, so no browser test can skip.
      - run: python -m pytest --numprocesses auto
      - name: Print the book and the handouts into the site
        if: runner.os == 'Linux'
        run: riddler pdf && cp -r _build/pdf _build/html/pdf
      - uses: actions/upload-pages-artifact@v4
        if: runner.os == 'Linux'
        with:
          path: _build/html

  deploy:
    needs: test
    if: github.ref == 'refs/heads/main' && github.event_name != 'schedule'
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
