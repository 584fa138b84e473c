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

  # These two jobs have never been seen to run.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make demo
      - run: .venv/bin/localagent doctor --model smollm2-135m

  # TextWorld does not install on Windows, so this job plays the shop and answers a question.
  windows:
    runs-on: windows-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: localagent doctor --model smollm2-135m
      - run: localagent eval webshop --generated 2 --out run && localagent replay run
      - run: localagent ask "Who wrote Frankenstein?" --corpus corpora/sample.jsonl --adapter questions
