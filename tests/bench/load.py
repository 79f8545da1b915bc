#!/usr/bin/env python3
"""Measure what reading large inputs costs. Exits 1 if a target is missed.

    load.py BUILD_DIR [parse] [growth] [million]      default: all

parse     the whole process on `mixed`, from JSON and from YAML, against a bare nlohmann/json parse of the JSON
growth    `mixed` at ten times the size: loading time for each byte against the plain size, and peak memory
million   time and peak memory for a million nodes and a million pending pods
"""

from bench import INPUTS, MOST_MIB, ROUNDS, Bench, main


def parse(bench: Bench) -> None:
    as_json = bench.workload("mixed")
    as_yaml = bench.make("mixed.yaml", INPUTS, "yaml", as_json)
    bare_parse = bench.build / "tests/bin/bare_parse"
    rounds = [(bench.run(bare_parse, as_json), bench.schedule(as_json), bench.schedule(as_yaml)) for _ in range(ROUNDS)]
    bare, from_json, from_yaml = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    bench.report("mixed: bare parse, seconds", bare.seconds)
    for form, run, most in (("JSON", from_json, 3), ("YAML", from_yaml, 6)):
        bench.report(f"mixed from {form}: loading / bare parse", run.load_seconds / bare.seconds)
        bench.report(f"mixed from {form}: whole process / bare parse", run.seconds / bare.seconds, most)


def growth(bench: Bench) -> None:
    small, large = bench.workload("mixed"), bench.workload("mixed", 10)
    small_seconds = min(bench.schedule(small).load_seconds for _ in range(ROUNDS))
    run = min((bench.schedule(large) for _ in range(2)), key=lambda run: run.load_seconds)
    growth = run.load_seconds / small_seconds / (large.stat().st_size / small.stat().st_size)
    # Linear is 1; the rest allows for noise.
    bench.report("mixed x10: loading time for each byte / mixed", growth, 1.25)
    bench.report("mixed x10: peak MiB", run.peak_mib, MOST_MIB)


def million(bench: Bench) -> None:
    run = bench.schedule(bench.make("million.json", INPUTS, "plain", 1_000_000))
    bench.report("a million nodes and pods: loading, seconds", run.load_seconds)
    bench.report("a million nodes and pods: whole process, seconds", run.seconds)
    bench.report("a million nodes and pods: peak MiB", run.peak_mib)


if __name__ == "__main__":
    main(__doc__, parse, growth, million)
