name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # pip's cache is left out: a llama.cpp wheel built for one runner's CPU may crash on another.
      - uses: actions/cache@v4
        with:
          path: ~/.local/share/localagent/models
          key: models-${{ hashFiles('models/catalogue.toml', 'localagent/llm/convert*.py') }}
      - run: make lint
      - run: make test
