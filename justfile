# Recipes that run the experiment take an optional profile (demo, cpu, paper or a TOML file) and
# then any options of `aspectnews run`: `just all cpu --data ./data`, `just oracle demo --only`.
# They build with the cargo feature that `--cluster` or `--device` needs.

set positional-arguments

aspectnews := "scripts/aspectnews"
target := env("CARGO_TARGET_DIR", "target")

# A first argument that is no option is the profile.
profile := 'case "${1--}" in -*) ;; *) set -- --profile "$@" ;; esac'

[private]
default:
    @just --list --unsorted

# The whole experiment
all *args:
    @{{ profile }}; {{ aspectnews }} run "$@"

# Every stage on the built-in corpus
demo *args:
    @{{ aspectnews }} run --profile demo "$@"

# Read the corpus and the evaluation set
ingest *args:
    @{{ profile }}; {{ aspectnews }} run ingest "$@"

# Clean the corpus and rank articles by domain
filter *args:
    @{{ profile }}; {{ aspectnews }} run filter "$@"

# Pick each article's keywords
keywords *args:
    @{{ profile }}; {{ aspectnews }} run keywords "$@"

# Make the training samples
samples *args:
    @{{ profile }}; {{ aspectnews }} run samples "$@"

# Label the samples
oracle *args:
    @{{ profile }}; {{ aspectnews }} run oracle "$@"

# Fine-tune the extractors
train *args:
    @{{ profile }}; {{ aspectnews }} run train "$@"

# Summarize the evaluation articles with each system
predict *args:
    @{{ profile }}; {{ aspectnews }} run predict "$@"

# Score the summaries
evaluate *args:
    @{{ profile }}; {{ aspectnews }} run evaluate "$@"

# Write and print the results
report *args:
    @{{ profile }}; {{ aspectnews }} run report "$@"

# Each step of a run, and why it is not up to date
status *args:
    @{{ profile }}; {{ aspectnews }} status "$@"

# One query, or a prompt
sql *args:
    @{{ aspectnews }} sql "$@"

# A scheduler and executors on this machine, until Ctrl-C; further options go to the executors
cluster executors="2" port="50050" *options:
    @scripts/cluster "$@"

# Compile and link with CUDA; needs nvcc, or micromamba to fetch it
cuda:
    . scripts/cuda.sh && cargo build --features cuda --bin aspectnews

# On a CUDA card: parity with the CPU, then rates beside PyTorch: just gpu --data DIR
gpu *args:
    . scripts/cuda.sh && ASPECTNEWS_TEST_DEVICE=cuda cargo test --features cuda --lib --test e2e -- devices:: answerer:: generator::
    {{ just_executable() }} bench --device cuda --only gpu --models bert-base --threads "$(getconf _NPROCESSORS_ONLN)" "$@"

# Run the notebooks on a store, and save them with their outputs as HTML in the target folder
notebooks store=env("ASPECTNEWS_STORE", "store"):
    #!/bin/sh
    set -eu
    cargo build --bin aspectnews
    folder="$(cd "{{ target }}" && pwd)/notebooks"
    test -x "$folder/venv/bin/pip" || python3 -m venv "$folder/venv"
    "$folder/venv/bin/pip" install --quiet --requirement notebooks/requirements.txt
    # Absolute, since a notebook runs in its own folder.
    case "$1" in /* | *://*) store=$1 ;; *) store=$PWD/$1 ;; esac
    export ASPECTNEWS_STORE="$store" ASPECTNEWS_BINARY="${folder%/*}/debug/aspectnews"
    "$ASPECTNEWS_BINARY" tables metrics > /dev/null
    PATH="$folder/venv/bin:$PATH" jupyter nbconvert --execute --to html --output-dir "$folder" notebooks/*.ipynb

# The tests that need no data set
test *args:
    cargo test "$@"

# 300 kills and network faults over a folder, a bucket and a cluster
soak:
    cargo test --features cluster --test e2e -- --ignored --nocapture --test-threads 3 soak::

# Formatting, lints and types; needs ruff, mypy and tsc
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --features cluster -- --deny warnings
    ruff format --check .
    ruff check .
    mypy --strict --config-file benchmarks/mypy.ini benchmarks tests/reference
    scripts/check-js

# Our speed beside the peers', which go in a virtual environment: just bench --data DIR
bench *args:
    #!/bin/sh
    set -eu
    . scripts/features.sh
    cargo build --release --package aspectnews --bin aspectnews --example bench --features "$features"
    test -d "{{ target }}/peers" || python3 -m venv "{{ target }}/peers"
    "{{ target }}/peers/bin/pip" install --quiet --requirement benchmarks/requirements.txt
    "{{ target }}/peers/bin/python" -m benchmarks --ours "{{ target }}/release/examples/bench" --binary "{{ target }}/release/aspectnews" "$@"

# A release archive for this platform, in the target folder's dist/
dist:
    #!/bin/sh
    set -eu
    cargo build --release --locked --package aspectnews
    binary="{{ target }}/release/aspectnews"
    name="$("$binary" --version | tr ' ' -)-$(rustc --print host-tuple)"
    folder="{{ target }}/dist/$name"
    rm -rf "$folder" && mkdir -p "$folder/completions"
    cp -R "$binary" README.md LICENSE docs examples profiles "$folder"
    for shell in bash fish zsh; do "$binary" completions $shell > "$folder/completions/aspectnews.$shell"; done
    tar -czf "$folder.tar.gz" -C "{{ target }}/dist" "$name"
    echo "$folder.tar.gz"
